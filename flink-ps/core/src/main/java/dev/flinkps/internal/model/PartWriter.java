package dev.flinkps.internal.model;

import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.hash.KeyHash;
import dev.flinkps.internal.store.RowVisitor;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.tables.TableShape;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Writes rows as safetensors files of bounded size, each sorted by key, with tensors keys, values and slots. */
public final class PartWriter implements RowVisitor {
    private static final int PART_BYTES = 32 << 20;

    private final Folder folder;
    private final TableShape shape;
    private final int rowsPerPart;
    private final LongArrayList keys = new LongArrayList();
    private final FloatArrayList cells = new FloatArrayList();
    private final List<Manifest.Part> parts = new ArrayList<>();

    PartWriter(Folder folder, TableShape shape, int partBytes) {
        this.folder = folder;
        this.shape = shape;
        rowsPerPart = Math.max(1, partBytes / (Long.BYTES + shape.stride() * Float.BYTES));
    }

    /** Writes one server's rows of a table. They stay invisible until a manifest names them. */
    public static Manifest.Table write(Folder folder, TableShard table) {
        PartWriter writer = new PartWriter(folder, SavedRows.shapeOf(table), PART_BYTES);
        int expected = (int) Math.min(writer.rowsPerPart, table.rowCount());
        writer.keys.ensureCapacity(expected);
        writer.cells.ensureCapacity(expected * writer.shape.stride());
        SavedRows.forEach(table, writer);
        return writer.finish();
    }

    @Override
    public void visit(long key, float[] row) {
        keys.add(key);
        cells.addElements(cells.size(), row, 0, shape.stride());
        if (keys.size() == rowsPerPart) {
            writePart();
        }
    }

    Manifest.Table finish() {
        if (!keys.isEmpty()) {
            writePart();
        }
        return new Manifest.Table(shape.name(), shape.width(), shape.slots(), shape.optimizer(), shape.tensor(), parts);
    }

    private void writePart() {
        int rows = keys.size();
        SortedKeys sorted = SortedKeys.of(keys.elements(), rows);
        PartLayout layout = new PartLayout(shape, rows);
        ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(layout.size())).order(ByteOrder.LITTLE_ENDIAN);
        out.put(layout.header());
        out.asLongBuffer().put(sorted.keys());
        out.position(out.position() + rows * Long.BYTES).asFloatBuffer().put(cellsIn(sorted.places()));
        // A name of its own, so that neither an older model nor a failed attempt is disturbed.
        String file =
                "parts/" + shape.name() + "-" + UUID.randomUUID().toString().replace("-", "") + ".safetensors";
        // Writing mostly waits for the disk.
        CompletableFuture<byte[]> checksum =
                CompletableFuture.supplyAsync(() -> ModelDigest.sha256().digest(out.array()));
        try {
            folder.write(file, out.array());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        LongSummaryStatistics hashes =
                Arrays.stream(sorted.keys()).map(KeyHash::of).summaryStatistics();
        parts.add(new Manifest.Part(
                file, rows, HexFormat.of().formatHex(checksum.join()), hashes.getMin(), hashes.getMax()));
        keys.clear();
        cells.clear();
    }

    /** All values, and then all slots. Sorted rows lie all over memory, so a loop that does nothing else visits each once. */
    private float[] cellsIn(long[] order) {
        int width = shape.width();
        int slots = shape.slots();
        float[] unsorted = cells.elements();
        float[] sorted = new float[cells.size()];
        for (int row = 0; row < order.length; row++) {
            int from = (int) order[row] * (width + slots);
            for (int c = 0; c < width; c++) {
                sorted[row * width + c] = unsorted[from + c];
            }
            for (int slot = 0; slot < slots; slot++) {
                sorted[order.length * width + row * slots + slot] = unsorted[from + width + slot];
            }
        }
        return sorted;
    }
}
