package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import java.util.List;

/**
 * What was settled about a column.
 *
 * @param spelling for a list, its separator. For a number its decimal mark, and for a time {@link Times#DAY_FIRST} or
 *     {@link Times#MONTH_FIRST}: these two serve for files that do not show their own. 0 if not known
 * @param center the mean of the {@link Amounts#logarithm} of its numbers
 * @param spread their deviation, or 0 to leave the logarithm out
 * @param rare whether most records lacked a value
 * @param usual the share of the records that had a value, if nearly all did, and otherwise 0. A history has at least a half
 */
public record Column(
        String name,
        Kind kind,
        char spelling,
        double center,
        double spread,
        boolean rare,
        double usual,
        Reading reading) {
    /** For numbers of which nothing is known: a million is then at the end of the scale. */
    static final double WIDE_SPREAD = 7;

    public static Column of(String name, Kind kind) {
        boolean scaled = kind == Kind.OPEN || kind == Kind.NUMBER || kind == Kind.VECTOR;
        return new Column(name, kind, Numbers.UNKNOWN, 0, scaled ? WIDE_SPREAD : 0, false, 0, Reading.PLAIN);
    }

    Column spelled(char other) {
        return new Column(name, kind, other, center, spread, rare, usual, reading);
    }

    Column scaled(double otherCenter, double otherSpread) {
        return new Column(name, kind, spelling, otherCenter, otherSpread, rare, usual, reading);
    }

    Column read(Reading other) {
        return new Column(name, kind, spelling, center, spread, rare, usual, other);
    }

    /** The same column as a feature that is computed from events. No sample shows its values, so the scale of its numbers is given. */
    public Column derived(double itsCenter, double itsSpread) {
        boolean scaled = kind == Kind.NUMBER;
        return new Column(
                name,
                kind,
                kind.isList() ? ListCells.USUAL_SEPARATOR : '.',
                scaled ? itsCenter : 0,
                scaled ? itsSpread : 0,
                false,
                0,
                new Reading(false, reading.codes(), List.of(), "", reading.owner(), reading.length(), true));
    }

    /** The one spelling of a cell, as a name. Empty for a missing one. */
    public String nameOf(String cell) throws BadLine {
        if (reading.isMissing(cell)) {
            return "";
        }
        boolean mayHaveOtherSpelling = (kind == Kind.NUMBERED || kind == Kind.WHOLE)
                && (cell.startsWith("0") || !cell.chars().allMatch(sign -> sign >= '0' && sign <= '9'));
        return mayHaveOtherSpelling ? Names.ofNumber(cell, '.') : Names.ofText(reading.respelled(cell));
    }

    /** Whether a schema of version 1 can hold it. */
    boolean suitsFirstVersion() {
        return !isUsual()
                && reading.equals(Reading.PLAIN)
                && kind != Kind.WEIGHTED
                && !(kind == Kind.VECTOR && spelling == ' ');
    }

    Column seen(boolean rarely, double usualShare) {
        return new Column(name, kind, spelling, center, spread, rarely, kind.isFeature() ? usualShare : 0, reading);
    }

    /** Whether training nearly always had a value. A schema of version 1 does not say so of any column. */
    public boolean isUsual() {
        return usual > 0;
    }
}
