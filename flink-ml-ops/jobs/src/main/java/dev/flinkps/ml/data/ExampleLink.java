package dev.flinkps.ml.data;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import dev.flinkps.ml.internal.cells.CellBlock;
import dev.flinkps.ml.internal.cells.CodedRow;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.cells.Words;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/**
 * One end of the way from a stream's reader to a worker, for the examples that {@link Format#parser} makes. An example travels
 * as its row of a {@link CellBlock}, and the worker's end puts it into a block of its own. So short cells stay unread until
 * their batch reads each distinct one, as those of a file do.
 */
@SuppressWarnings("serial") // Each end makes its own.
final class ExampleLink implements Codec<SparseExample> {
    /** In place of the number of listed features. */
    private static final int WRITTEN_OUT = -1;

    /** Likewise: the number of heads and the fields of the block follow, and then the example. */
    private static final int DESCRIBED = -2;

    /** A block stays in the CPU's cache while it is filled, and its rows are no power of two. */
    private static final int CELLS_IN_A_BLOCK = 20_000;

    private static final int MOST_ROWS_IN_A_BLOCK = 520;
    private static final FlatRow NOTHING = new FlatRow(new long[0], new float[0], new int[0]);

    private final @Nullable Words words;
    private final int columns;
    private final int heads;
    private final ByteBuffer bytes;
    private final ParsedRecord received = new ParsedRecord();
    private @Nullable CellBlock block;
    private int rowsInBlock;
    /** What follows {@link #DESCRIBED}, if it writes that. */
    private byte @Nullable [] description;

    /** Each file may have its own spelling of numbers, so only the cells of records that stand alone may stay unread. */
    ExampleLink(Format format, boolean standAlone) {
        words = standAlone ? format.parser().words() : null;
        heads = format.heads().size();
        columns = words == null ? 0 : words.fields().length;
        bytes = ByteBuffer.allocate(2 * Float.BYTES + columns * (Long.BYTES + 1))
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    /** For examples that may wait in a checkpoint, from which a job with other columns or heads may go on. */
    static ExampleLink forState(Format format, boolean standAlone) {
        ExampleLink link = new ExampleLink(format, standAlone);
        BitSet fields = new BitSet();
        Arrays.stream(link.words == null ? new int[0] : link.words.fields()).forEach(fields::set);
        byte[] bits = fields.toByteArray();
        link.description = ByteBuffer.allocate(1 + bits.length)
                .put((byte) link.heads)
                .put(bits)
                .array();
        return link;
    }

    static TypeInformation<SparseExample> typeFor(Format format) {
        return CodecTypes.ofLink(TypeInformation.of(SparseExample.class), () -> new ExampleLink(format, true));
    }

    @Override
    public void write(SparseExample example, DataOutput out) throws IOException {
        CodedRow row = example.coded();
        if (row == null || words == null || example.isHeldOut()) {
            out.writeInt(WRITTEN_OUT);
            SparseExample.CODEC.write(example, out);
            return;
        }
        if (description != null) {
            out.writeInt(DESCRIBED);
            out.writeShort(description.length);
            out.write(description);
        }
        writeListed(row.listed(), out);
        CellBlock from = row.block();
        bytes.clear().putFloat(example.label()).putFloat(example.weight());
        for (int place = row.row(); place < from.numbers().length; place += from.rows()) {
            bytes.putLong(from.numbers()[place]).put((byte) (from.areKeys()[place] ? 1 : 0));
        }
        out.write(bytes.array());
        out.writeUTF(example.id());
        for (int head = 0; head < heads; head++) {
            out.writeFloat(example.label(head));
        }
    }

    private static void writeListed(FlatRow listed, DataOutput out) throws IOException {
        out.writeInt(listed.keys().length);
        for (int at = 0; at < listed.keys().length; at++) {
            out.writeLong(listed.keys()[at]);
            out.writeFloat(listed.values()[at]);
            out.writeInt(listed.field(at));
        }
    }

    @Override
    public SparseExample read(DataInput in, int version) throws IOException {
        int size = in.readInt();
        if (size == WRITTEN_OUT) {
            return SparseExample.CODEC.read(in, SparseExample.CODEC.version());
        }
        byte[] stored = size == DESCRIBED ? new byte[in.readUnsignedShort()] : null;
        if (stored != null) {
            in.readFully(stored);
            size = in.readInt();
        }
        FlatRow listed = size == 0 ? NOTHING : readListed(size, in);
        CellBlock into = blockWithRoom();
        if (stored == null || Arrays.equals(stored, description)) {
            in.readFully(bytes.clear().array());
            received.label = bytes.getFloat();
            received.weight = bytes.getFloat();
            for (int place = rowsInBlock; place < into.numbers().length; place += into.rows()) {
                into.numbers()[place] = bytes.getLong();
                into.areKeys()[place] = bytes.get() != 0;
            }
        } else {
            readOtherCells(BitSet.valueOf(Arrays.copyOfRange(stored, 1, stored.length)), in, into);
        }
        received.coded = new CodedRow(into, rowsInBlock++, listed);
        received.id = in.readUTF();
        int labels = stored == null ? heads : stored[0];
        received.labels = labels == 0 ? received.labels : new float[labels];
        for (int head = 0; head < labels; head++) {
            received.labels[head] = in.readFloat();
        }
        return SparseExample.of(received);
    }

    /** A column that has been dropped since is left out, and one that has been added stays empty. */
    private void readOtherCells(BitSet fields, DataInput in, CellBlock into) throws IOException {
        ByteBuffer cells = ByteBuffer.allocate(2 * Float.BYTES + fields.cardinality() * (Long.BYTES + 1))
                .order(ByteOrder.LITTLE_ENDIAN);
        in.readFully(cells.array());
        received.label = cells.getFloat();
        received.weight = cells.getFloat();
        fields.stream().forEach(field -> {
            int column = Arrays.binarySearch(into.words().fields(), field);
            long number = cells.getLong();
            boolean isKey = cells.get() != 0;
            if (column >= 0) {
                into.numbers()[column * into.rows() + rowsInBlock] = number;
                into.areKeys()[column * into.rows() + rowsInBlock] = isKey;
            }
        });
    }

    private static FlatRow readListed(int size, DataInput in) throws IOException {
        FlatRow listed = new FlatRow(new long[size], new float[size], new int[size]);
        for (int at = 0; at < size; at++) {
            listed.keys()[at] = in.readLong();
            listed.values()[at] = in.readFloat();
            listed.fields()[at] = in.readInt();
        }
        return listed;
    }

    private CellBlock blockWithRoom() {
        if (block == null || rowsInBlock == block.rows()) {
            block = new CellBlock(
                    requireNonNull(words), Math.min(MOST_ROWS_IN_A_BLOCK, CELLS_IN_A_BLOCK / (1 + columns) | 8));
            rowsInBlock = 0;
        }
        return block;
    }
}
