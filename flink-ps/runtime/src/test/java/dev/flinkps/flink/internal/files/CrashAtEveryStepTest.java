package dev.flinkps.flink.internal.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.folder.Claim;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.model.Manifest;
import dev.flinkps.internal.model.ModelCommit;
import dev.flinkps.internal.model.PartWriter;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.publish.ChunkWriter;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.DirectoryFollower;
import dev.flinkps.internal.publish.DirectoryPublisher;
import dev.flinkps.internal.publish.Retention;
import dev.flinkps.internal.publish.VersionDirectory;
import dev.flinkps.internal.publish.VersionId;
import dev.flinkps.internal.store.CacheBudget;
import dev.flinkps.internal.store.MemoryRowStore;
import dev.flinkps.internal.store.RowVisitor;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.metric.Progress;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.table.ParameterTable;
import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Two runs overwrite what run 0 has left, while a reader looks between any two of their file operations. */
class CrashAtEveryStepTest {
    private static final int ROWS = 6;
    private static final int VERSIONS = 5;
    private static final ParameterTable TABLE = ParameterTable.sparse("w", 1);

    private interface Action {
        void run(Folder folder) throws Exception;
    }

    private static void save(Folder folder, int run, String replaces) throws Exception {
        TableShard table = new TableShard(TABLE, 0, new MemoryRowStore(), new Sharding(1, 1), 0, new CacheBudget(1000));
        LongStream.range(0, ROWS).forEach(key -> table.load(key, new float[] {run}));
        // Servers do not wait for the claim.
        Manifest.Table piece = PartWriter.write(folder, table);
        Claim claim = Claim.take(folder, "model", "job " + run, () -> {});
        try {
            new ModelCommit(replaces, Map.of()).commit(folder, claim, "" + run, List.of(piece), Progress.NONE);
        } finally {
            claim.release();
        }
    }

    private static void readModel(Folder folder) throws IOException {
        Model model = Access.open(folder);
        List<Float> values = new ArrayList<>();
        model.forEachRow("w", (key, row) -> values.add(row[0]));
        assertThat(values).hasSize(ROWS).containsOnly(Float.valueOf(model.runId()));
    }

    /** Key 0 has a version's number, and the others its run. A change leaves the last key out. */
    private static void publish(Folder folder, int run, long after) throws Exception {
        VersionDirectory directory = new VersionDirectory(folder);
        Claim claim = Claim.take(folder, "versions", "job " + run, () -> {});
        try {
            directory.head().requireOpenTo("" + run, after, "the folder");
            DirectoryPublisher publisher = new DirectoryPublisher(folder, claim, new Retention(2, Duration.ZERO));
            for (long number = after + 1; number <= after + VERSIONS; number++) {
                long parent = number == after + 1 ? 0 : number - 1;
                VersionDirectory.Writer files = directory.new Writer();
                ChunkWriter chunks = new ChunkWriter(new VersionId(run, number), 0, files);
                RowVisitor rows = chunks.rows("w", 1);
                for (long key = 0; key < (parent == 0 ? ROWS : ROWS - 1); key++) {
                    rows.visit(key, new float[] {key == 0 ? (float) number : (float) run});
                }
                chunks.finish();
                publisher.commit(List.of(Commit.of(new VersionId(run, number), parent, false, Progress.NONE, chunks)
                        .withContent(parent, chunks.chunks(), chunks.bytes(), files.finish())
                        .withRun("" + run, Map.of("run", "" + run))));
                claim.renew();
                publisher.tidy(Duration.ZERO);
            }
        } finally {
            claim.release();
        }
    }

    private static void readVersions(Folder folder) throws IOException {
        List<Long> numbers = new VersionDirectory(folder).numbers();
        assertThat(numbers).isNotEmpty();
        for (long number : numbers) {
            ModelVersion version = Access.viewOf(DirectoryFollower.load(folder, number));
            assertThat(version.value("w", 0, 0)).isEqualTo((float) number);
            assertThat(LongStream.range(1, ROWS).mapToObj(key -> version.value("w", key, 0)))
                    .containsOnly(Float.valueOf(version.properties().get("run")));
        }
    }

    private static void crashEverywhere(MemoryFiles.Kind kind, Rivals.Writer writer, Action reader, Action successor)
            throws Exception {
        NavigableMap<String, byte[]> start = new TreeMap<>();
        writer.write(new MemoryFiles(kind, start, () -> {}).folder(), 0);
        Random random = new Random(kind.scheme.hashCode());
        // The first run dies one operation later each time, until it has lived to win.
        boolean firstWon = false;
        for (int step = 0; !firstWon; step++) {
            boolean firstWasKilled = false;
            for (int tries = 0; tries < 2 || !(firstWasKilled || firstWon); tries++) {
                NavigableMap<String, byte[]> files = new TreeMap<>(start);
                Folder folder = new MemoryFiles(kind, files, () -> {}).folder();
                Map<String, byte[]> checked = new TreeMap<>();
                Runnable check = () -> {
                    // Claims come first in name order, and no reader looks at them.
                    Map<String, byte[]> visible = files.tailMap("/folder/a");
                    if (!visible.equals(checked)) {
                        assertDoesNotThrow(() -> reader.run(folder));
                        checked.clear();
                        checked.putAll(visible);
                    }
                };
                int other = random.nextBoolean() ? Rivals.NEVER : random.nextInt(40);
                List<Rivals.End> ends = new Rivals(kind, files, random.nextLong(), check).race(writer, step, other);
                check.run();
                assertThat(Collections.frequency(ends, Rivals.End.WON))
                        .as("winners among %s, with a kill at %d", ends, step)
                        .isBetween(ends.contains(Rivals.End.KILLED) ? 0 : 1, 1);
                firstWasKilled |= ends.get(0) == Rivals.End.KILLED && (ends.get(1) != Rivals.End.WON || step < 20);
                firstWon |= ends.get(0) == Rivals.End.WON && other != Rivals.NEVER;
                successor.run(folder);
                check.run();
                assertThat(files.keySet()).noneMatch(name -> name.matches(".*(/\\.claim.*|\\.tmp)"));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFolderAlwaysHoldsOneRunsWholeModel(MemoryFiles.Kind kind) throws Exception {
        crashEverywhere(kind, (folder, run) -> save(folder, run, "0"), CrashAtEveryStepTest::readModel, folder -> {
            save(folder, 3, ModelCommit.runIn(folder).orElseThrow());
            assertThat(Access.open(folder).runId()).isEqualTo("3");
            assertThat(folder.list("parts")).hasSize(1);
        });
    }

    @ParameterizedTest
    @EnumSource
    void everyVersionInAFolderIsWholeAndOfOneRun(MemoryFiles.Kind kind) throws Exception {
        crashEverywhere(
                kind,
                (folder, run) -> publish(folder, run, run == 0 ? 0 : VERSIONS),
                CrashAtEveryStepTest::readVersions,
                folder -> {
                    publish(folder, 3, new VersionDirectory(folder).head().number());
                    assertThat(new VersionDirectory(folder).head().run()).isEqualTo("3");
                });
    }
}
