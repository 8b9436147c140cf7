package dev.flinkps.internal.spool;

import dev.flinkps.internal.hash.KeyHash;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.objects.ObjectArrayList;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Records in a temporary file, to be read any number of times, in order or shuffled, through a window of about 16 MiB.
 *
 * <p>The file is a row of small blocks. A shuffled window takes one block from each stretch of the file, so it has the
 * mix of the whole even if the file is sorted. The order depends on the records and the seed alone.
 */
public final class Spool implements Closeable {
    private static final int BLOCK_BYTES = 1 << 14;
    private static final int WINDOW_BYTES = 1 << 24;

    private final FileChannel file;
    private final int windowBytes;
    private final int blockBytes;
    private final LongArrayList blockStarts = LongArrayList.of(0);
    private final IntArrayList blockRecords = new IntArrayList();
    private final ByteArrayOutputStream open = new ByteArrayOutputStream();
    private final DataOutputStream openRecords = new DataOutputStream(open);
    private int openCount;
    private long size;

    public Spool() throws IOException {
        this(BLOCK_BYTES, WINDOW_BYTES);
    }

    Spool(int blockBytes, int windowBytes) throws IOException {
        this.blockBytes = blockBytes;
        this.windowBytes = windowBytes;
        // On Unix the name goes at once, so that not even a kill leaves the file behind.
        file = FileChannel.open(
                Files.createTempFile("flink-ps-spool-", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
    }

    public void append(byte[] record) throws IOException {
        openRecords.writeInt(record.length);
        openRecords.write(record);
        openCount++;
        size++;
        if (open.size() >= blockBytes) {
            closeBlock();
        }
    }

    private void closeBlock() throws IOException {
        open.writeTo(Channels.newOutputStream(file));
        blockStarts.add(file.position());
        blockRecords.add(openCount);
        open.reset();
        openCount = 0;
    }

    public long size() {
        return size;
    }

    private ByteBuffer block(int number) throws IOException {
        long start = blockStarts.getLong(number);
        ByteBuffer bytes = ByteBuffer.allocate((int) (blockStarts.getLong(number + 1) - start));
        while (bytes.hasRemaining()) {
            if (file.read(bytes, start + bytes.position()) < 0) {
                throw new EOFException("A temporary file was cut short.");
            }
        }
        return bytes.flip();
    }

    /** Writes all records, for {@link #appendFrom}. More may be appended afterwards. */
    public void writeTo(DataOutput out) throws IOException {
        out.writeLong(size);
        for (int block = 0; block < blockRecords.size(); block++) {
            out.write(block(block).array());
        }
        out.write(open.toByteArray());
    }

    public void appendFrom(DataInput in) throws IOException {
        for (long left = in.readLong(); left > 0; left--) {
            byte[] record = new byte[in.readInt()];
            in.readFully(record);
            append(record);
        }
    }

    /** Starts a pass after its first {@code skipped} records. Without a seed it is in order. Append nothing afterwards. */
    public Pass read(OptionalLong seed, long skipped) throws IOException {
        if (openCount > 0) {
            closeBlock();
        }
        return new Pass(seed, skipped);
    }

    /** The seed of one pass of one worker. */
    public static long seedOf(long seed, int worker, int epoch) {
        return KeyHash.mix(KeyHash.mix(KeyHash.mix(seed) + worker) + epoch);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    /** One reading of all records. */
    public final class Pass {
        private final OptionalLong seed;
        private final int windows;
        private final ObjectArrayList<byte[]> records = new ObjectArrayList<>();
        private int nextWindow;
        private int next;
        private long taken;

        private Pass(OptionalLong seed, long skipped) throws IOException {
            this.seed = seed;
            windows = seed.isEmpty() ? blockRecords.size() : (int) ((file.position() + windowBytes - 1) / windowBytes);
            taken = skipped;
            long left = skipped;
            for (; nextWindow < windows && left >= recordsIn(nextWindow); nextWindow++) {
                left -= recordsIn(nextWindow);
            }
            if (left > 0) {
                load();
                next = (int) left;
            }
        }

        private long recordsIn(int window) {
            return blocksOf(window).mapToLong(blockRecords::getInt).sum();
        }

        private IntStream blocksOf(int window) {
            if (seed.isEmpty()) {
                return IntStream.of(window);
            }
            return IntStream.iterate(0, first -> first < blockRecords.size(), first -> first + windows)
                    .map(first -> first + Math.floorMod((KeyHash.mix(seed.getAsLong() + first) >> 1) + window, windows))
                    .filter(block -> block < blockRecords.size());
        }

        private void load() throws IOException {
            records.clear();
            next = 0;
            for (int block : blocksOf(nextWindow).toArray()) {
                for (ByteBuffer bytes = block(block); bytes.hasRemaining(); ) {
                    byte[] record = new byte[bytes.getInt()];
                    bytes.get(record);
                    records.add(record);
                }
            }
            nextWindow++;
            if (seed.isPresent()) {
                long base = KeyHash.mix(seed.getAsLong() - nextWindow);
                for (int i = records.size() - 1; i > 0; i--) {
                    Collections.swap(records, i, Math.floorMod(KeyHash.mix(base + i), i + 1));
                }
            }
        }

        /** Null at the end. */
        public byte @Nullable [] next() throws IOException {
            while (next >= records.size()) {
                if (nextWindow >= windows) {
                    return null;
                }
                load();
            }
            taken++;
            return records.get(next++);
        }

        /** With those that were skipped. */
        public long taken() {
            return taken;
        }
    }
}
