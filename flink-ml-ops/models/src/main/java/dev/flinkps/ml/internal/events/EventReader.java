package dev.flinkps.ml.internal.events;

import static dev.flinkps.ml.spec.ColumnSettings.FEATURES_TIME;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.parser.RowReader;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Instants;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Finds the time, the keys and the event in the cells of a record. One thread uses it at a time. */
public final class EventReader {
    /** With these, a row of last values fits a record of a lookup table. */
    private static final int MOST_VALUE_BYTES = 400;

    private static final double LARGEST_AMOUNT = 1e12;

    /** The slot is -1 while no record has had the column. */
    private record Place(int slot, Column column) {}

    private final FeaturePlan plan;
    private final String time;
    private final Map<String, Place> places = new HashMap<>();
    private @Nullable TableRow bound;
    private int boundColumns;
    private final List<String> values = new ArrayList<>();

    public EventReader(FeaturePlan plan) {
        this.plan = plan;
        time = plan.columns.roles().format().spec().get(FEATURES_TIME);
    }

    private Place placeOf(String given, TableRow row) {
        if (row != bound || row.names().size() != boundColumns) {
            bound = row;
            boundColumns = row.names().size();
            places.clear();
        }
        Place known = places.get(given);
        if (known == null) {
            int slot = plan.columns.placeOf(given, row.names());
            String name = slot < 0 ? given : row.names().get(slot);
            known = new Place(
                    slot, plan.columns.roles().schema().column(name).orElseGet(() -> Column.of(name, Kind.OPEN)));
            places.put(given, known);
        }
        return known;
    }

    private String textOf(String column, TableRow row) throws BadLine {
        Place place = placeOf(column, row);
        try {
            return place.slot < 0 ? "" : RowReader.single(row, place.slot);
        } catch (BadLine e) {
            throw e.inColumn(place.column.name());
        }
    }

    private String nameOf(String column, TableRow row) throws BadLine {
        return placeOf(column, row).column.nameOf(textOf(column, row));
    }

    /** Empty if the record has none. */
    public OptionalLong timeOf(TableRow row) throws BadLine {
        String cell = textOf(time, row);
        return Names.isMissing(cell) ? OptionalLong.empty() : OptionalLong.of(Instants.millisOf(Names.ofCell(cell)));
    }

    /** Refuses a record that brings a value for a feature, since training computes them all. */
    public void requireNoFeatureIn(TableRow row) throws BadLine {
        for (FeaturePlan.Feature feature : plan.features) {
            int slot = placeOf(feature.name(), row).slot;
            if (slot >= 0 && !row.text(slot).isEmpty()) {
                throw new BadLine(
                        "the record has a column with the name of the feature " + BadLine.quoted(feature.name()));
            }
        }
    }

    /** The same for two records that differ in their time alone. */
    public long hashWithoutTime(TableRow row) {
        return row.hashWithout(placeOf(time, row).slot);
    }

    /** By group. A key is 0 if one of its columns has no value. */
    public long[] keysOf(TableRow row) throws BadLine {
        long[] keys = new long[plan.groups.size()];
        for (int group = 0; group < plan.groups(); group++) {
            values.clear();
            for (String column : plan.columnsOf(group)) {
                values.add(nameOf(column, row));
            }
            keys[group] = plan.keyOf(group, values);
        }
        return keys;
    }

    /** Where the labels come later, it is the event as if each had come, of which {@link Event#part} takes what counts. */
    public Event read(ParsedRecord record, boolean labelsComeLater) throws BadLine {
        TableRow row = requireNonNull(record.row);
        long millis = timeOf(row).orElseThrow(() -> new BadLine("the record has no time " + BadLine.quoted(time)));
        Event event = new Event(plan, millis, keysOf(row));
        for (int at = 0; at < plan.tallies.size(); at++) {
            Tally tally = plan.tallies.get(at);
            if (event.keys[tally.group()] == 0 || !passes(tally.conditions(), record, labelsComeLater)) {
                continue;
            }
            String column = tally.column();
            if (column == null || (labelsComeLater && tally.columnLabel() >= 0)) {
                event.amounts[at] = 1;
            } else if (tally.length() > 0) {
                String value = valueOf(column, row);
                event.amounts[at] = value.isEmpty() ? 0 : 1;
                event.texts[at] = value.isEmpty() ? null : value;
            } else {
                event.amounts[at] = amountOf(column, tally.columnLabel(), record);
            }
        }
        return event;
    }

    private String valueOf(String column, TableRow row) throws BadLine {
        String value = nameOf(column, row);
        if (value.length() > MOST_VALUE_BYTES / 3 && value.getBytes(UTF_8).length > MOST_VALUE_BYTES) {
            throw new BadLine("the value is longer than the limit of " + MOST_VALUE_BYTES + " bytes for a last value")
                    .inColumn(column);
        }
        return value;
    }

    private double amountOf(String column, int label, ParsedRecord record) throws BadLine {
        double amount = numberOf(column, label, record, true);
        if (Math.abs(amount) > LARGEST_AMOUNT) {
            throw new BadLine("the number is beyond the limit of 1e12 for a sum").inColumn(column);
        }
        return Double.isNaN(amount) ? 0 : amount;
    }

    private boolean passes(List<Condition> conditions, ParsedRecord record, boolean labelsComeLater) throws BadLine {
        for (Condition condition : conditions) {
            if ((condition.label() < 0 || !labelsComeLater) && !holds(condition, record)) {
                return false;
            }
        }
        return true;
    }

    private boolean holds(Condition condition, ParsedRecord record) throws BadLine {
        if (condition.comparesTexts()) {
            return condition.holdsForText(textOf(condition.column(), requireNonNull(record.row)));
        }
        // A comparison is with the cell as it is written, and not with the number of its class.
        boolean isBare = condition.comparison().isEmpty();
        return condition.holdsFor(numberOf(
                condition.column(), isBare ? condition.label() : -1, record, isBare || condition.comparesSizes()));
    }

    /** NaN for a missing cell, and for a word unless a number is needed. */
    private double numberOf(String column, int label, ParsedRecord record, boolean needed) throws BadLine {
        if (label >= 0) {
            return record.labels.length > 0 ? record.labels[label] : record.label;
        }
        TableRow row = requireNonNull(record.row);
        String cell = textOf(column, row);
        if (Names.isMissing(cell)) {
            return Double.NaN;
        }
        String name = placeOf(column, row).column.name();
        int truth = Names.truthOf(cell);
        double number = truth >= 0
                ? truth
                : Numbers.parse(cell, requireNonNull(record.spellings).of(Column.of(name, Kind.NUMBER)));
        if (Double.isNaN(number) && needed) {
            throw new BadLine(BadLine.quoted(cell) + " is neither a number nor true or false, as a feature needs it")
                    .inColumn(name);
        }
        return number;
    }
}
