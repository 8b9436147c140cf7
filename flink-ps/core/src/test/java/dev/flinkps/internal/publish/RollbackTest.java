package dev.flinkps.internal.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.folder.Claim;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.LocalFolder;
import dev.flinkps.metric.Progress;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.VersionReader;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Version n of the job adds key n, and sets key 0 to n. */
class RollbackTest {
    @TempDir
    Path root;

    private final Assembler<ModelVersion> reader = Access.assembler(Assembler.NEWEST);
    private Folder folder;
    private VersionDirectory directory;
    private DirectoryPublisher job;
    private long cut;

    @BeforeEach
    void start() throws Exception {
        folder = new LocalFolder(root);
        directory = new VersionDirectory(folder);
        keep(new Retention(10, Duration.ZERO));
    }

    private void keep(Retention retention) throws Exception {
        job = new DirectoryPublisher(folder, Claim.take(folder, "versions", "job", () -> {}), retention);
    }

    private Commit cut() {
        VersionId id = new VersionId(1, ++cut);
        VersionDirectory.Writer files = directory.new Writer();
        ChunkWriter writer = new ChunkWriter(id, 0, files);
        LongStream.concat(LongStream.of(0, cut), LongStream.range(cut == 1 ? -5000 : 0, 0))
                .forEach(key -> writer.rows("w", 1).visit(key, new float[] {(float) cut}));
        writer.finish();
        return Commit.of(id, cut - 1, false, Progress.NONE, writer)
                .withContent(cut - 1, writer.chunks(), writer.bytes(), files.finish())
                .withRun("run", Map.of())
                .cutAt(Duration.ofDays(100).plusMinutes(10 * (cut - 1)).toMillis());
    }

    private void publish(int versions) throws IOException {
        for (int i = 0; i < versions; i++) {
            job.commit(List.of(cut()));
            job.tidy(Duration.ZERO);
        }
    }

    private long rollBack(Folder through, long number) throws IOException {
        return new Rollback(through).to(number, 99, 0).number();
    }

    /** Both a reader that has been following and a new one have this number, with exactly the rows of that version of the job. */
    private void assertServed(long number, long rowsOf) throws IOException {
        new DirectoryFollower(folder, reader).run();
        for (ModelVersion version : List.of(
                reader.current().orElseThrow(), VersionReader.openNewest(root).orElseThrow())) {
            assertThat(version.number()).isEqualTo(number);
            assertThat(version.value("w", 0, 0)).isEqualTo((float) rowsOf);
            assertThat(LongStream.rangeClosed(1, cut)
                            .filter(key -> version.has("w", key))
                            .boxed()
                            .toList())
                    .isEqualTo(LongStream.rangeClosed(1, rowsOf).boxed().toList());
        }
        assertThat(reader.problems()).isZero();
    }

    private interface Step {
        void before(String file) throws IOException;
    }

    /** The same folder, with a step before each file that is written. */
    private Folder interrupted(Step step) {
        return (Folder) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Folder.class}, (proxy, method, arguments) -> {
                    if (List.of("write", "replace").contains(method.getName())) {
                        step.before((String) arguments[0]);
                    }
                    return method.invoke(folder, arguments);
                });
    }

    @Test
    void aRollbackOutlastsChangesCompactionAndCleanUpUntilItIsReleased() throws Exception {
        publish(5);
        assertServed(5, 5);
        assertThat(rollBack(folder, 2)).isEqualTo(6);
        assertServed(6, 2);
        keep(new Retention(1, Duration.ZERO));
        publish(70);
        assertServed(6, 2);
        assertThat(directory.numbers()).hasSizeLessThan(45);
        assertThat(directory.commit(75).reasons())
                .containsExactly("a rollback holds the directory until it is released");
        assertThat(rollBack(folder, 4)).isEqualTo(76);
        assertThat(directory.head()).isEqualTo(new Head("run", 75, 76, Baseline.NONE));

        assertThat(new Rollback(folder).release()).isTrue();
        assertServed(76, 4);
        publish(1);
        assertServed(76, 4);
        publish(1);
        assertServed(77, 77);
        assertThat(folder.list("rollbacks")).isEmpty();
    }

    @Test
    void commitsThatMissedTheHoldDoNotUndoIt() throws IOException {
        publish(2);
        Folder racing = interrupted(file -> {
            directory.add(cut());
            new DirectoryFollower(folder, reader).run();
        });
        // Version 3 comes just before the hold, and the reader takes it. Versions 4 and 5 come during the copy.
        assertThat(rollBack(racing, 1)).isEqualTo(4);
        assertThat(cut).isEqualTo(5);
        assertServed(4, 1);
        new Rollback(folder).release();
        publish(1);
        assertServed(6, 6);
    }

    @Test
    void aCleanUpDuringTheCopyLeavesItsFiles() throws IOException {
        publish(2);
        rollBack(interrupted(file -> publish(file.equals("rollbacks/3.json") ? 3 : 0)), 1);
        assertServed(3, 1);
    }

    @Test
    void aRollbackThatFailsLeavesNothing() throws IOException {
        publish(3);
        assertThatThrownBy(() -> rollBack(folder, 9)).hasMessageContaining("has no version 9, only [1, 2, 3]");
        Folder full = interrupted(file -> {
            if (file.equals("rollbacks/4.json")) {
                throw new IOException("disk full");
            }
        });
        assertThatThrownBy(() -> rollBack(full, 2)).hasMessage("disk full");
        Files.writeString(root.resolve(directory.commit(3).files().get(0)), "damaged");
        assertThatThrownBy(() -> rollBack(folder, 3)).hasMessageContaining("damaged");
        assertThat(folder.list("rollbacks")).isEmpty();
    }

    @Test
    void aDamagedHoldStillHolds() throws IOException {
        publish(2);
        rollBack(folder, 1);
        Files.writeString(root.resolve(Rollbacks.HOLD), "{\"above\": 9");
        publish(3);
        assertServed(3, 1);
    }

    @Test
    void olderVersionsAreKeptByTimeAtWiderSteps() throws Exception {
        keep(new Retention(1, Duration.ofHours(3)));
        // One every ten minutes, for five and a half hours.
        publish(34);
        assertThat(directory.numbers())
                .contains(19L, 25L, 31L, 33L, 34L)
                .hasSizeLessThan(9)
                .allMatch(number -> number > 16);
        rollBack(folder, 19);
        assertServed(35, 19);
    }
}
