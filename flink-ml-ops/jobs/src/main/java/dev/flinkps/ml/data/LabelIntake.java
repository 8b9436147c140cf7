package dev.flinkps.ml.data;

import static dev.flinkps.ml.spec.ColumnSettings.COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.LabelRule;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.parser.Target;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes each record of a table as a label. Unless the format names the label's column, a record without one is a click. */
record LabelIntake(@Override Format format, EventColumns columns, float largest, boolean allClicks) implements Intake {
    static LabelIntake of(Format given, EventColumns columns, float largest, boolean allClicks) {
        if (!given.isTable()) {
            throw new BadInputException("Labels come as JSON, CSV or Parquet, and not as " + given.kind() + ".");
        }
        return new LabelIntake(given.withLabelsComingLater().forSampling(), columns, largest, allClicks);
    }

    @Override
    public Decoder open() {
        Roles roles = Roles.of(format);
        Target target = new Target(format, Names::isMissing);
        Places places = new Places(roles, columns.names());
        return record -> {
            if (record.content().isAbsent()) {
                return clickOf(record, roles);
            }
            TableRow row = record.content().cells();
            if (row == null) {
                return null;
            }
            places.findIn(row);
            List<String> cells = new ArrayList<>(places.cells.length);
            for (int slot : places.cells) {
                cells.add(Names.ofCell(cellOf(row, slot)));
            }
            Label label = new Label(
                    columns.idOf(record, cells, ""),
                    allClicks ? 1 : valueOf(row, places.label, target),
                    record.origin().get(),
                    record.content().excerpt());
            return new Arrival(null, label, null, columns.timeOf(record, cells));
        };
    }

    /** The slots of the id, the time and the label. They are looked for again only when new names have come. */
    private static final class Places {
        private final Roles roles;
        private final List<String> wanted;
        private @Nullable TableRow row;
        private int names;
        int[] cells = {};
        int label;

        Places(Roles roles, List<String> wanted) {
            this.roles = roles;
            this.wanted = wanted;
        }

        void findIn(TableRow next) {
            if (next != row || next.names().size() != names) {
                row = next;
                names = next.names().size();
                cells = roles.placesOf(wanted, next.names());
                label = roles.label(next.names());
            }
        }
    }

    /** A record without a value has no columns, so its key and its timestamp serve whichever columns were named. */
    private Arrival clickOf(RawRecord record, Roles roles) throws BadLine {
        if (record.key().get().isEmpty()) {
            throw new BadLine("the record has neither a key nor a value");
        }
        if (!allClicks) {
            requireClick(format.has(COLUMNS) && roles.label(format.names(COLUMNS)) >= 0);
        }
        EventColumns none = new EventColumns(null, null);
        Label click = new Label(
                none.idOf(record, List.of(), ""),
                1,
                record.origin().get(),
                record.content().excerpt());
        return new Arrival(null, click, null, none.timeOf(record, List.of()));
    }

    private static String cellOf(TableRow row, int slot) throws BadLine {
        if (slot >= 0 && row.isList(slot)) {
            throw new BadLine("there must be a single value")
                    .inColumn(row.names().get(slot));
        }
        return slot < 0 ? "" : row.text(slot);
    }

    private float valueOf(TableRow row, int slot, Target target) throws BadLine {
        String cell = cellOf(row, slot);
        float value;
        try {
            target.clear();
            target.setLabel(cell, format.decimalMark(format.isTyped() ? '.' : Numbers.UNKNOWN));
            value = target.checkedLabel();
        } catch (BadLine e) {
            throw slot < 0 ? e : e.inColumn(row.names().get(slot));
        }
        if (!Float.isNaN(value)) {
            ExampleIntake.requireWithin("label", value, largest);
            return value;
        }
        requireClick(slot >= 0 && (!format.isJson() || row.mentions(slot)));
        return 1;
    }

    /** For a record without a label. A blank among labels may well mean that there was no click. */
    private void requireClick(boolean hasLabelColumn) throws BadLine {
        if (format.has(LABEL)
                || format.has(POSITIVE)
                || format.labels() == LabelRule.NUMBER_OR_NONE
                || hasLabelColumn) {
            throw new BadLine("the record has no label"
                    + format.find(LABEL).map(name -> " " + BadLine.quoted(name)).orElse(""));
        }
    }

    @Override
    public Intake as(String formatName) {
        return new LabelIntake(format.with(FORMAT, formatName), columns, largest, allClicks);
    }
}
