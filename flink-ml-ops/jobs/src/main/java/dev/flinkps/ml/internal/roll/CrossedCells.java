package dev.flinkps.ml.internal.roll;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.table.TableRow;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** The cells that are crossed with a feature from events. They travel beside their example until that feature is known. */
public final class CrossedCells {
    private final List<String> columns;
    private final int[] fields;
    private final BitSet known = new BitSet();

    public CrossedCells(Format format) {
        Roles roles = Roles.of(format);
        List<List<String>> crosses = roles.crosses(List.of());
        columns = crosses.stream()
                .filter(cross -> cross.stream().anyMatch(roles.schema()::isDerived))
                .flatMap(List::stream)
                .filter(name -> !roles.schema().isDerived(name))
                .distinct()
                .toList();
        fields = columns.stream().mapToInt(roles.schema()::placeOf).toArray();
        Arrays.stream(fields).forEach(known::set);
        for (int cross = 0; cross < crosses.size(); cross++) {
            known.set(roles.schema().fieldsOf(crosses)[cross], columns.containsAll(crosses.get(cross)));
        }
    }

    public List<String> columns() {
        return columns;
    }

    /** Whether these cells give a field that the example has already. */
    public boolean isKnown(int field) {
        return known.get(field);
    }

    /** Each cell has its field, since a resume may change the crosses while its example waits. */
    public void write(TableRow row, DataOutput out) throws IOException {
        out.writeInt(~fields.length);
        for (int at = 0; at < fields.length; at++) {
            int slot = row.names().indexOf(columns.get(at));
            byte[] text = (slot < 0 ? "" : row.text(slot)).getBytes(UTF_8);
            out.writeInt(fields[at]);
            out.writeInt(text.length);
            out.write(text);
        }
    }

    public String[] read(DataInput in) throws IOException {
        String[] cells = new String[fields.length];
        Arrays.fill(cells, "");
        int head = fields.length == 0 ? ~0 : in.readInt();
        for (int at = 0; head >= 0 && at < cells.length; at++) {
            // A savepoint may have only the cells, each after its length.
            cells[at] = textOf(in, at == 0 ? head : in.readInt());
        }
        for (int left = ~head; left > 0; left--) {
            int at = IntArrayList.wrap(fields).indexOf(in.readInt());
            String text = textOf(in, in.readInt());
            if (at >= 0) {
                cells[at] = text;
            }
        }
        return cells;
    }

    private static String textOf(DataInput in, int length) throws IOException {
        byte[] text = new byte[length];
        in.readFully(text);
        return new String(text, UTF_8);
    }
}
