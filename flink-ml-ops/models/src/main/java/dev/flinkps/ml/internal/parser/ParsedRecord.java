package dev.flinkps.ml.internal.parser;

import dev.flinkps.ml.internal.cells.CodedRow;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.table.Spellings;
import dev.flinkps.ml.internal.table.TableRow;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a parser makes of a record, and a reader turns into an example. A parser may fill the same one again for its next record, since
 * an object for each would slow LIBSVM down. Its arrays never change. Its fields, names and cells may be empty.
 */
public final class ParsedRecord {
    static final int[] NO_FIELDS = {};

    public float label;

    /** By head. Empty for a single label. */
    public float[] labels = {};

    /** The features are in one of these two. */
    public @Nullable FlatRow flat;

    public @Nullable CodedRow coded;
    public float weight;
    public String id = "";
    public List<String> names = List.of();
    public List<String> cells = List.of();

    /** The cells that it was made of, and how their file spells numbers. They are there only with a schema, and until the reader goes on. */
    public @Nullable TableRow row;

    public @Nullable Spellings spellings;

    ParsedRecord set(float label, long[] keys, float[] values, int[] fields, float weight, String id) {
        return set(label, new FlatRow(keys, values, fields), null, weight, id);
    }

    ParsedRecord set(float label, @Nullable FlatRow flat, @Nullable CodedRow coded, float weight, String id) {
        this.label = label;
        this.flat = flat;
        this.coded = coded;
        this.weight = weight;
        this.id = id;
        return this;
    }

    ParsedRecord described(List<String> names, List<String> cells) {
        this.names = names;
        this.cells = cells;
        return this;
    }

    /** For a reader that keeps it while the parser goes on. */
    public ParsedRecord copy() {
        ParsedRecord copy =
                new ParsedRecord().set(label, flat, coded, weight, id).described(names, cells);
        copy.labels = labels;
        return copy;
    }
}
