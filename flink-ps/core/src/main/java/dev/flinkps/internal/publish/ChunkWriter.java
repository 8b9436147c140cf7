package dev.flinkps.internal.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.internal.store.RowVisitor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/** Packs one server's rows of a version into chunks. */
public final class ChunkWriter {
    /** With one more row and a header, it stays below what a Kafka broker takes by default. */
    static final int CHUNK_BYTES = 1 << 19;

    /** So many are put faster one by one than through a view of the buffer. */
    private static final int FEW_CELLS = 8;

    private final VersionId id;
    private final int server;
    private final Consumer<Chunk> out;
    private final Map<String, Open> open = new LinkedHashMap<>();
    private int chunks;
    private long bytes;

    /** A chunk that is being filled. */
    private final class Open implements RowVisitor {
        private final byte[] table;
        private final int width;
        private final int slots;
        private final boolean halves;
        private final byte[] optimizer;
        private ByteBuffer buffer = ByteBuffer.allocate(0);
        private boolean hasRows;
        /** Small at first, since most versions of most tables are. */
        private int size = 1 << 12;

        Open(String table, int width, Chunk.Slots slots, boolean halves) {
            this.halves = halves;
            this.slots = slots.count();
            optimizer = slots.optimizer().getBytes(UTF_8);
            this.table = table.getBytes(UTF_8);
            this.width = width;
        }

        @Override
        public void visit(long key, float[] cells) {
            int count = width + slots;
            if (buffer.remaining() < rowBytes()) {
                makeRoom();
            }
            buffer.putLong(key);
            if (halves || count <= FEW_CELLS) {
                for (int c = 0; halves && c < width; c++) {
                    buffer.putShort(Chunk.halfOf(cells[c]));
                }
                for (int c = halves ? width : 0; c < count; c++) {
                    buffer.putFloat(cells[c]);
                }
            } else {
                buffer.asFloatBuffer().put(cells, 0, count);
                buffer.position(buffer.position() + count * Float.BYTES);
            }
            hasRows = true;
        }

        private int rowBytes() {
            return Long.BYTES + width * (halves ? Short.BYTES : Float.BYTES) + slots * Float.BYTES;
        }

        private void makeRoom() {
            int version = halves ? Chunk.VERSION_WITH_HALVES : slots > 0 ? Chunk.VERSION_WITH_SLOTS : Chunk.VERSION;
            int afterName = Chunk.NAME_AT + Chunk.padded(table.length);
            int header =
                    afterName + (version != Chunk.VERSION ? 2 * Integer.BYTES + Chunk.padded(optimizer.length) : 0);
            int row = rowBytes();
            if (hasRows && size < CHUNK_BYTES) {
                size = CHUNK_BYTES;
                buffer = ByteBuffer.allocate(header + Math.max(1, size / row) * row)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .put(buffer.flip());
            }
            if (buffer.remaining() < row) {
                flush();
                buffer = ByteBuffer.allocate(header + Math.max(1, size / row) * row)
                        .order(ByteOrder.LITTLE_ENDIAN);
                buffer.putInt(Chunk.MAGIC)
                        .putInt(0)
                        .putInt(version)
                        .putLong(id.life())
                        .putLong(id.number());
                buffer.putInt(server)
                        .putInt(chunks++)
                        .putInt(width)
                        .putInt(table.length)
                        .put(table)
                        .position(afterName);
                if (version != Chunk.VERSION) {
                    buffer.putInt(slots).putInt(optimizer.length).put(optimizer).position(header);
                }
            }
        }

        void flush() {
            if (hasRows) {
                hasRows = false;
                byte[] whole =
                        buffer.hasRemaining() ? Arrays.copyOf(buffer.array(), buffer.position()) : buffer.array();

                bytes += whole.length;
                out.accept(Chunk.sealed(whole));
            }
        }
    }

    public ChunkWriter(VersionId id, int server, Consumer<Chunk> out) {
        this.id = id;
        this.server = server;
        this.out = out;
    }

    /** Takes the first {@code width} cells of each row. With a width of 0 it takes evicted keys. */
    public RowVisitor rows(String table, int width) {
        return rows(table, width, Chunk.Slots.NONE, false);
    }

    /** Also takes the slots that follow the values. With {@code halves} it rounds the values to 16 bits. */
    public RowVisitor rows(String table, int width, Chunk.Slots slots, boolean halves) {
        return open.computeIfAbsent(
                table + " " + width + " " + slots.count() + " " + halves,
                unused -> new Open(table, width, slots.count() > 0 ? slots : Chunk.Slots.NONE, halves));
    }

    public void finish() {
        open.values().forEach(Open::flush);
    }

    public int chunks() {
        return chunks;
    }

    public long bytes() {
        return bytes;
    }
}
