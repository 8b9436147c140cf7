package dev.flinkps.jmh;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * Reads and rewrites cold rows of three floats in RocksDB, with one or several rows in an entry. An operation is one row. The
 * block cache holds a small part of the rows, and the operating system's cache all of them.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@OperationsPerInvocation(RowLayouts.BATCH)
@Warmup(iterations = 1, time = 2)
@Measurement(iterations = 3, time = 2)
@Fork(1)
public class RowLayouts {
    static final int BATCH = 8192;
    private static final int ROWS = 1 << 23;
    private static final int ROW_BYTES = 3 * Float.BYTES;

    @Param({"1", "8", "64"})
    public int rowsPerEntry;

    static {
        RocksDB.loadLibrary();
    }

    private final SplittableRandom random = new SplittableRandom(1);
    private final WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
    private @Nullable Path folder;
    private @Nullable RocksDB store;

    public RowLayouts() {}

    @Setup
    public void fill() throws IOException, RocksDBException {
        folder = Files.createTempDirectory("flink-ps-jmh-");
        store = RocksDB.open(
                new Options()
                        .setCreateIfMissing(true)
                        .setCompressionType(CompressionType.NO_COMPRESSION)
                        .setTableFormatConfig(new BlockBasedTableConfig()
                                .setFilterPolicy(new BloomFilter())
                                .setBlockCache(new LRUCache(16 << 20))),
                folder.toString());
        // Keys are sparse, so an entry of several rows must list theirs.
        byte[] entry = new byte[rowsPerEntry == 1 ? ROW_BYTES : rowsPerEntry * (Long.BYTES + ROW_BYTES)];
        for (long row = 0; row < ROWS; row += rowsPerEntry) {
            store.put(unlogged, keyOf(row), entry);
        }
        store.compactRange();
    }

    private byte[] keyOf(long row) {
        return ByteBuffer.allocate(Long.BYTES).putLong(row / rowsPerEntry).array();
    }

    private void rewrite(long[] rows) throws RocksDBException {
        RocksDB open = requireNonNull(store);
        List<byte[]> entries = new ArrayList<>();
        for (long row : rows) {
            entries.add(open.get(keyOf(row)));
        }
        try (WriteBatch batch = new WriteBatch()) {
            for (int i = 0; i < rows.length; i++) {
                // A row is written when it is evicted, by when its neighbours may have changed.
                batch.put(keyOf(rows[i]), rowsPerEntry == 1 ? entries.get(i) : open.get(keyOf(rows[i])));
            }
            open.write(unlogged, batch);
        }
    }

    @Benchmark
    public void inKeyOrder() throws RocksDBException {
        rewrite(random.longs(BATCH, 0, ROWS).sorted().toArray());
    }

    @Benchmark
    public void inAnyOrder() throws RocksDBException {
        rewrite(random.longs(BATCH, 0, ROWS).toArray());
    }

    @TearDown
    public void delete() throws IOException {
        requireNonNull(store).close();
        FileUtils.deleteDirectory(requireNonNull(folder).toFile());
    }
}
