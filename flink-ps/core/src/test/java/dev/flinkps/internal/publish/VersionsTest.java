package dev.flinkps.internal.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.folder.Claim;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.LocalFolder;
import dev.flinkps.metric.Progress;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.VersionReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VersionsTest {
    private static final int ROWS = 300;
    private static final int WIDTH = 1000;

    @TempDir
    Path folder;

    private record Version(List<Chunk> chunks, Commit commit) {
        Stream<byte[]> records() {
            return Stream.concat(chunks.stream().map(Chunk::bytes), Stream.of(commit.encode()));
        }
    }

    /** Sets these rows to the version's number, and evicts those given as negative. */
    private static Version version(long number, long parent, boolean heldBack, LongStream keys) {
        List<Chunk> chunks = new ArrayList<>();
        ChunkWriter writer = new ChunkWriter(new VersionId(1, number), 0, chunks::add);
        float[] row = new float[WIDTH];
        Arrays.fill(row, (float) number);
        keys.forEach(key -> writer.rows("w", key < 0 ? 0 : WIDTH).visit(Math.abs(key), row));
        writer.finish();
        return new Version(chunks, Commit.of(new VersionId(1, number), parent, heldBack, Progress.NONE, writer));
    }

    private static Version full(long number) {
        return version(number, 0, false, LongStream.range(0, ROWS));
    }

    private static Map<Long, Float> rows(ModelVersion version) {
        Map<Long, Float> rows = new HashMap<>();
        version.forEachRow(
                "w",
                (key, values) -> assertThat(rows.put(key, values[WIDTH - 1])).isNull());
        return rows;
    }

    private VersionDirectory store(Version version, int keep) throws IOException {
        VersionDirectory directory = new VersionDirectory(new LocalFolder(folder));
        VersionDirectory.Writer files = directory.new Writer();
        version.chunks.forEach(files);
        directory.add(version.commit.withContent(
                version.commit.parent(), version.commit.chunks(), version.commit.bytes(), files.finish()));
        publisher(keep).tidy(Duration.ZERO);
        return directory;
    }

    private DirectoryPublisher publisher(int keep) {
        Folder files = new LocalFolder(folder);
        return new DirectoryPublisher(
                files,
                assertDoesNotThrow(() -> Claim.take(files, "versions", "job", () -> {})),
                new Retention(keep, Duration.ZERO));
    }

    @Test
    void chunksThatAReaderMayBeReadingOutlastTheirCommit() throws IOException {
        Path first = folder.resolve(store(full(1), 1).commit(1).files().get(0));
        VersionDirectory directory = store(full(2), 2);
        publisher(1).tidy(Duration.ofHours(1));
        assertThat(directory.numbers()).containsExactly(2L);
        assertThat(first).exists();
        publisher(1).tidy(Duration.ZERO);
        assertThat(first).doesNotExist();
    }

    @Test
    void aCommitThatCannotBeReadKeepsItsFiles() throws IOException {
        Path chunks = folder.resolve(store(full(1), 1).commit(1).files().get(0));
        Path commit = folder.resolve("versions/1.json");
        Files.writeString(commit, Files.readString(commit).replace("\"version\":4", "\"version\":5"));
        assertThatThrownBy(() -> new VersionDirectory(new LocalFolder(folder)).head())
                .hasMessageContaining("Upgrade");
        assertThat(store(full(2), 1).numbers()).containsExactly(1L, 2L);
        assertThat(chunks).exists();
    }

    @Test
    void aChangeIsNeverServedAsAWholeModel() throws IOException {
        store(full(2), 5);
        store(version(3, 2, false, LongStream.of(5)), 5);
        Path commit = folder.resolve("versions/3.json");
        Files.writeString(commit, Files.readString(commit).replace("\"parent\":2", "\"parent\":0"));
        assertThatThrownBy(() -> VersionReader.openVersion(folder, 3)).hasMessageContaining("checksum");
    }

    @Test
    void layersCompactionAndRetentionGiveWhatAPlainMapGives() throws IOException {
        Random random = new Random(3);
        Map<Long, Float> expected = new HashMap<>();
        Assembler<ModelVersion> fromRecords = Access.assembler(Assembler.NEWEST);
        Assembler<ModelVersion> lagging = Access.assembler(Assembler.NEWEST);
        DirectoryFollower follower = new DirectoryFollower(new LocalFolder(folder), lagging);
        for (long number = 1; number <= 80; number++) {
            long[] keys = random.longs(number == 1 ? 200 : random.nextInt(30), 1, ROWS)
                    .distinct()
                    .map(key -> random.nextInt(4) == 0 ? -key : key)
                    .toArray();
            for (long key : keys) {
                expected.remove(-key);
                expected.put(key, (float) number);
                expected.keySet().removeIf(other -> other < 0);
            }
            Version version = version(number, number - 1, false, Arrays.stream(keys));
            version.records().forEach(fromRecords::acceptInOrder);
            assertThat(store(version, 3).numbers()).hasSizeLessThan(40).contains(number);
            assertThat(rows(fromRecords.current().orElseThrow())).isEqualTo(expected);
            if (random.nextInt(10) == 0) {
                follower.run();
                assertThat(rows(lagging.current().orElseThrow())).isEqualTo(expected);
            }
        }
        assertThat(rows(VersionReader.openVersion(folder, 80))).isEqualTo(expected);
        assertThat(fromRecords.problems() + lagging.problems()).isZero();
        assertThat(folder.resolve("chunks").toFile().list()).hasSizeLessThan(40);
        assertThatThrownBy(() -> VersionReader.openVersion(folder, 1)).hasMessageContaining("has no version 1");
    }

    @Test
    void concurrentReadersSeeOnlyWholeVersionsInOrder() throws Exception {
        VersionReader reader = VersionReader.ofRecords();
        full(1).records().forEach(reader::accept);
        List<FutureTask<Void>> readers = Stream.generate(() -> new FutureTask<Void>(() -> {
                    for (long last = 1; last < 60; ) {
                        ModelVersion version = reader.current().orElseThrow();
                        assertThat(version.number()).isGreaterThanOrEqualTo(last);
                        last = version.number();
                        assertThat(LongStream.range(0, ROWS)
                                        .mapToObj(key -> version.value("w", key, 5))
                                        .distinct())
                                .containsExactly((float) last);
                    }
                    return null;
                }))
                .limit(3)
                .toList();
        readers.forEach(task -> new Thread(task).start());
        LongStream.rangeClosed(2, 60)
                .forEach(number -> version(number, number - 1, false, LongStream.range(0, ROWS))
                        .records()
                        .forEach(reader::accept));
        for (FutureTask<Void> task : readers) {
            task.get();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMissingOrCorruptChunkLeavesTheOldVersionUntilTheNextFullOne(boolean corrupt) {
        VersionReader reader = VersionReader.ofRecords();
        full(1).records().forEach(reader::accept);
        Version damaged = version(2, 1, false, LongStream.range(0, ROWS));
        damaged.chunks.get(0).bytes()[100] ^= 1;
        damaged.records().skip(corrupt ? 0 : 1).forEach(reader::accept);
        version(3, 2, false, LongStream.of(5)).records().forEach(reader::accept);
        assertThat(rows(reader.current().orElseThrow()).values()).containsOnly(1f);
        assertThat(reader.problems()).isEqualTo(corrupt ? 3 : 2);
        full(4).records().forEach(reader::accept);
        assertThat(reader.current().orElseThrow().number()).isEqualTo(4);
    }

    @Test
    void aDirectoryServesItsNewestVersionThatPassedTheGateAndIsWhole() throws IOException {
        store(full(1), 1);
        store(version(2, 1, true, LongStream.of(5)), 1);
        Assembler<ModelVersion> assembler = Access.assembler(Assembler.NEWEST);
        DirectoryFollower follower = new DirectoryFollower(new LocalFolder(folder), assembler);
        follower.run();
        assertThat(VersionReader.openVersion(folder, 2).value("w", 5, 0)).isEqualTo(2);
        Files.delete(folder.resolve(store(version(3, 2, false, LongStream.of(6)), 1)
                .commit(3)
                .files()
                .get(0)));
        follower.run();
        assertThat(assembler.current().orElseThrow().number()).isEqualTo(1);
        assertThat(assembler.problems()).isEqualTo(1);
        try (VersionReader late = VersionReader.following(folder, Duration.ofDays(1))) {
            assertThat(late.current().orElseThrow().number()).isEqualTo(1);
        }
    }

    @Test
    void damagedRecordsAreOnlyEverCounted() {
        Random random = new Random(9);
        for (int i = 0; i < 2000; i++) {
            Assembler<ModelVersion> assembler = Access.assembler(Assembler.NEWEST);
            List<byte[]> records =
                    version(1, 0, false, LongStream.of(1)).records().collect(Collectors.toCollection(ArrayList::new));
            byte[] chunk = Arrays.copyOf(records.get(0), i % 2 == 0 ? records.get(0).length : random.nextInt(1, 100));
            chunk[random.nextInt(chunk.length)] ^= (byte) random.nextInt(1, 256);
            byte[] commit = records.get(1).clone();
            commit[random.nextInt(commit.length)] ^= (byte) random.nextInt(1, 256);

            assembler.accept(chunk);
            assembler.accept(records.get(1));
            assertThat(assembler.current()).isEmpty();
            assertThat(assembler.problems()).isEqualTo(1);
            assembler.accept(records.get(0));
            assertThat(assembler.current()).isPresent();

            Assembler<ModelVersion> other = Access.assembler(Assembler.NEWEST);
            other.accept(records.get(0));
            other.accept(commit);
            // A blank that has become another one is no damage.
            boolean harmless = withoutBlanks(commit).equals(withoutBlanks(records.get(1)));
            assertThat(other.current().isPresent()).isEqualTo(harmless);
            assertThat(other.problems()).isEqualTo(harmless ? 0 : 1);
        }
    }

    private static String withoutBlanks(byte[] json) {
        return new String(json, StandardCharsets.ISO_8859_1).replaceAll("[ \\t\\r\\n]", "");
    }

    /** The snapshot takes 40 MB, and the changes outgrow a quarter of it. */
    @Test
    void aVersionInMappedFilesTakesChangesAndStaysReadableAfterThem() {
        VersionReader reader = VersionReader.ofRecords();
        version(1, 0, false, LongStream.range(0, 10_000)).records().forEach(reader::accept);
        ModelVersion first = reader.current().orElseThrow();
        Map<Long, Float> expected = rows(first);
        for (long number = 2; number < 8; number++) {
            long from = 400 * number;
            version(
                            number,
                            number - 1,
                            false,
                            LongStream.concat(LongStream.range(from, from + 600), LongStream.of(-number)))
                    .records()
                    .forEach(reader::accept);
            for (long key = from; key < from + 600; key++) {
                expected.put(key, (float) number);
            }
            expected.remove(number);

            ModelVersion newest = reader.current().orElseThrow();
            assertThat(rows(newest)).isEqualTo(expected);
            assertThat(newest.has("w", number)).isFalse();
            assertThat(newest.value("w", from, 7)).isEqualTo((float) number);
        }
        assertThat(rows(first).values()).hasSize(10_000).containsOnly(1f);
    }

    @Test
    void halvesAreRoundedToTheNearestAndKeepTheirSlotsWhole() {
        List<Chunk> chunks = new ArrayList<>();
        ChunkWriter writer = new ChunkWriter(new VersionId(1, 1), 0, chunks::add);
        writer.rows("w", 3, new Chunk.Slots(1, "adagrad"), true)
                .visit(7, new float[] {1.005f, -1.003f, Float.MAX_VALUE, 1.005f});
        writer.finish();
        Chunk stored = Chunk.verified(chunks.get(0).bytes());
        float[] rounded = {1.0078125f, -1, Float.intBitsToFloat(0x7f7f0000)};
        List<float[]> cells = new ArrayList<>();
        stored.forEachRowWithSlots((key, row) -> cells.add(row));
        VersionReader reader = VersionReader.ofRecords();
        new Version(chunks, Commit.of(new VersionId(1, 1), 0, false, Progress.NONE, writer))
                .records()
                .forEach(reader::accept);

        assertThat(cells).containsExactly(new float[] {rounded[0], rounded[1], rounded[2], 1.005f});
        assertThat(reader.current().orElseThrow().row("w", 7)).contains(rounded);
    }
}
