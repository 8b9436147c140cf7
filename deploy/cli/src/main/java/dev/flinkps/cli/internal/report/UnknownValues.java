package dev.flinkps.cli.internal.report;

import static dev.flinkps.ml.learn.ModelSettings.KEEP_ZEROS;
import static dev.flinkps.ml.learn.ModelSettings.L1;

import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.ModelView;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;

/** Counts, by column, the values that a model has no row for. Scores that rest on few known values look just like good ones. */
public final class UnknownValues {
    /** Up to so many examples all are counted, and from there on one in {@link #LATER}. */
    private static final int FIRST = 1000;

    private static final int LATER = 32;

    private final Predictor predictor;
    private final ModelView model;
    private final List<RecordFormat.Field> fields;
    private final boolean lacksZeros;
    private final long[] seen;
    private final long[] unknown;
    private long examples;

    public UnknownValues(Predictor predictor, ModelView model, Spec spec) {
        this.predictor = predictor;
        this.model = model;
        fields = RecordFormat.of(spec).fields();
        lacksZeros = spec.get(L1) > 0 && !spec.is(KEEP_ZEROS);
        seen = new long[Math.max(2, fields.size())];
        unknown = new long[seen.length];
    }

    public void add(SparseExample example) {
        if (examples++ >= FIRST && examples % LATER != 0) {
            return;
        }
        for (int i = 0; i < example.size(); i++) {
            int field = predictor.kind().takesRatings() ? i : fields.isEmpty() ? 0 : example.field(i);
            boolean counts = fields.isEmpty()
                    || (field < fields.size()
                            && fields.get(field).hasNames()
                            && (i == 0 || example.field(i - 1) != field));
            if (counts) {
                seen[field]++;
                unknown[field] += predictor.knows(example, i, model) ? 0 : 1;
            }
        }
    }

    /** What a field's values are called, or a column's name. */
    private String nameOf(int field) {
        return predictor.kind().takesRatings()
                ? field == 0 ? "users" : "items"
                : fields.isEmpty() ? "features" : fields.get(field).name();
    }

    /** For each column with names that has had any. */
    public Map<String, Double> shares() {
        Map<String, Double> shares = new LinkedHashMap<>();
        for (int field = 0; field < seen.length; field++) {
            if (seen[field] > 0) {
                shares.put(nameOf(field), (double) unknown[field] / (double) seen[field]);
            }
        }
        return shares;
    }

    public void report(String data, Consumer<String> warnings) {
        for (int field = 0; field < seen.length; field++) {
            if (2 * unknown[field] > seen[field]) {
                warnings.accept(String.format(
                        Locale.ROOT,
                        "%d%% of the %s in %s are unknown to the model%s.",
                        100 * unknown[field] / seen[field],
                        fields.isEmpty() ? nameOf(field) : "values of column \"" + nameOf(field) + "\"",
                        data,
                        lacksZeros ? ", or have lost their weight to --l1" : ""));
            }
        }
    }
}
