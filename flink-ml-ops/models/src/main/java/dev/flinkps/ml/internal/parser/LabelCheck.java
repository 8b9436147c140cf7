package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;

import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.metric.Metrics;
import dev.flinkps.ml.internal.text.BadLine;
import java.util.List;
import java.util.function.Consumer;

/** Checks the labels of one reader, and notes which of two classes it has met, since a mistake there fails no single record. */
public final class LabelCheck {
    /** By their bits in {@link #seen}. Only whether they are there counts. */
    private static final List<String> METRICS =
            List.of("saw_label_minus_1", "saw_label_0", "saw_label_1", "saw_other_negatives");

    private final LabelRule labels;
    private int seen;
    private int recorded;

    LabelCheck(LabelRule labels) {
        this.labels = labels;
    }

    float checked(float label, String ifMissing) throws BadLine {
        float checked = labels.checked(label, ifMissing);
        if (labels == LabelRule.BINARY) {
            seen |= 1 << ((int) label + 1);
        }
        return checked;
    }

    void noteSeveralNegatives() {
        seen |= 1 << 3;
    }

    public void recordNews(MetricRecorder metrics) {
        for (int news = seen & ~recorded; news != 0; news &= news - 1) {
            metrics.record(METRICS.get(Integer.numberOfTrailingZeros(news)), 1, 0);
        }
        recorded = seen;
    }

    /** Warns of what the metrics of a whole pass over some data show. */
    public static void review(Metrics metrics, String data, Format format, Consumer<String> warnings) {
        List<Boolean> saw = METRICS.stream().map(metrics.names()::contains).toList();
        boolean negatives = saw.get(0) || saw.get(1);
        String positive = format.find(POSITIVE).map(BadLine::quoted).orElse("");
        if (negatives && !saw.get(2)) {
            warnings.accept(
                    positive.isEmpty()
                            ? "All labels in " + data + " are of one class: none is 1."
                            : "No label in " + data + " matches the setting `positive` " + positive
                                    + ", so all are of one class.");
        } else if (saw.get(2) && !negatives) {
            warnings.accept("All labels in " + data + " are of one class: each is "
                    + (positive.isEmpty() ? "1" : positive) + ".");
        }
        if (saw.get(0) && saw.get(1)) {
            warnings.accept("The labels in " + data
                    + " have both 0 and -1, which count as one class. For three classes, use `ModelKind.SOFTMAX`.");
        } else if (saw.get(3) && saw.get(2)) {
            warnings.accept("The labels in " + data + " have more than two values. All but the setting `positive` "
                    + positive + " count as one class.");
        }
    }
}
