package dev.flinkps.ml.internal.roll;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.table.TableRow;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.BitSet;
import java.util.List;

/** The cells that are crossed with a feature from events. They travel beside their example until that feature is known. */
public final class CrossedCells {
    private final List<String> columns;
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
        columns.forEach(name -> known.set(roles.schema().placeOf(name)));
        for (int cross = 0; cross < crosses.size(); cross++) {
            known.set(roles.schema().columns().size() + cross, columns.containsAll(crosses.get(cross)));
        }
    }

    public List<String> columns() {
        return columns;
    }

    /** Whether these cells give a field that the example has already. */
    public boolean isKnown(int field) {
        return known.get(field);
    }

    public void write(TableRow row, DataOutput out) throws IOException {
        for (String column : columns) {
            int slot = row.names().indexOf(column);
            byte[] text = (slot < 0 ? "" : row.text(slot)).getBytes(UTF_8);
            out.writeInt(text.length);
            out.write(text);
        }
    }

    public String[] read(DataInput in) throws IOException {
        String[] cells = new String[columns.size()];
        for (int at = 0; at < cells.length; at++) {
            byte[] text = new byte[in.readInt()];
            in.readFully(text);
            cells[at] = new String(text, UTF_8);
        }
        return cells;
    }
}
