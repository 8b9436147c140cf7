package dev.flinkps.ml.internal.job;

import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Finds the columns that alone nearly decide the label. The first half of a sample gives the mean label of each value of a column, and
 * the second half is ranked by those means. So an id that never comes again decides nothing, and nor does one that lasts for a burst.
 */
final class DecidingColumns {
    private static final double DECIDING_AUC = 0.97;
    private static final double DECIDING_CORRELATION = 0.97;
    private static final int FEWEST_EXAMPLES = 200;

    /** Of the second half, so many labels must differ from its most frequent one. Fewer may be ranked well by chance. */
    private static final int FEWEST_OTHER_LABELS = 10;

    /** Bounds the work on a table of thousands of sparse columns, of which the most frequent are judged. */
    private static final int MOST_CELLS = 1_000_000;

    /** The labels of the examples that have one value. */
    private static final class Labels {
        int count;
        double sum;
        double squares;

        void add(double label) {
            count++;
            sum += label;
            squares += label * label;
        }

        /** This and the next count one more label that is like {@code all}, so that a rare value is not trusted. */
        double mean(Labels all) {
            return (sum + all.sum / all.count) / (count + 1);
        }

        double variance(Labels all) {
            return (squares + all.squares / all.count) / (count + 1) - mean(all) * mean(all);
        }
    }

    private final List<SparseExample> sample;
    private final boolean binary;
    private final int half;

    /** Ranks, so that an outlier counts no more than any other label. */
    private final double[] labels;

    private final double[] heldOut;
    private final Labels all = new Labels();

    DecidingColumns(List<SparseExample> sample, boolean binary) {
        this.sample = sample;
        this.binary = binary;
        half = sample.size() / 2;
        labels = ranks(sample.stream().mapToDouble(SparseExample::label).toArray());
        heldOut = ranks(Arrays.copyOfRange(labels, half, labels.length));
        Arrays.stream(labels, 0, half).forEach(all::add);
    }

    /** By name, with the AUC for two classes, and otherwise with the rank correlation. */
    Map<String, Double> among(List<RecordFormat.Field> fields) {
        Map<String, Double> deciding = new LinkedHashMap<>();
        if (sample.size() < FEWEST_EXAMPLES || otherLabels() < FEWEST_OTHER_LABELS) {
            return deciding;
        }
        int[] features = new int[fields.size() + 1];
        for (SparseExample example : sample) {
            for (int i = 0; i < example.size(); i++) {
                features[example.field(i)]++;
            }
        }
        IntStream.range(0, fields.size())
                .filter(field ->
                        features[field] > 0 && !fields.get(field).kind().equals("cross"))
                .boxed()
                .sorted((one, other) -> features[other] - features[one])
                .limit(MOST_CELLS / sample.size())
                .forEach(field -> {
                    double figure = figureOf(field);
                    if (figure >= (binary ? DECIDING_AUC : DECIDING_CORRELATION)) {
                        deciding.put(fields.get(field).name(), figure);
                    }
                });
        return deciding;
    }

    private int otherLabels() {
        int[] counts = new int[2 * heldOut.length];
        Arrays.stream(heldOut).forEach(rank -> counts[(int) (2 * rank)]++);
        return heldOut.length - Arrays.stream(counts).max().orElse(0);
    }

    private double figureOf(int field) {
        Map<Long, Labels> byValue = new HashMap<>();
        double[] guesses = new double[heldOut.length];
        double[] amounts = new double[heldOut.length];
        for (int at = 0; at < sample.size(); at++) {
            SparseExample example = sample.get(at);
            int from = 0;
            while (from < example.size() && example.field(from) != field) {
                from++;
            }
            int to = from;
            while (to < example.size() && example.field(to) == field) {
                to++;
            }
            long[] values = valuesOf(example, from, to);
            if (at < half) {
                for (long value : values) {
                    byValue.computeIfAbsent(value, unused -> new Labels()).add(labels[at]);
                }
            } else {
                guesses[at - half] = guess(values, byValue);
                amounts[at - half] = from < to ? example.value(to - 1) : 0;
            }
        }
        // A number's last feature grows with it, and tells apart what shares a bin.
        double byAmount = agreement(amounts);
        return Math.max(agreement(guesses), Math.max(byAmount, binary ? 1 - byAmount : -byAmount));
    }

    /** The keys of a cell, or 0 for an empty one, since a value that is there only after a click also gives it away. */
    private static long[] valuesOf(SparseExample example, int from, int to) {
        long[] values = new long[Math.max(1, to - from)];
        for (int i = from; i < to; i++) {
            values[i - from] = example.key(i);
        }
        if (to - from != 1 || example.value(from) == 1) {
            return values;
        }
        // A raw number has one key whatever its size, so it gets its octave and the eighth of that too.
        int bits = Float.floatToIntBits(example.value(from));
        return new long[] {values[0], values[0] + 1 + (bits >>> 23), values[0] - 1 - (bits >>> 20)};
    }

    /** The mean of the value whose labels agree most. */
    private double guess(long[] values, Map<Long, Labels> byValue) {
        Labels best = null;
        for (long value : values) {
            Labels known = byValue.get(value);
            if (known != null && (best == null || known.variance(all) < best.variance(all))) {
                best = known;
            }
        }
        return (best == null ? all : best).mean(all);
    }

    private double agreement(double[] guesses) {
        double[] ranks = ranks(guesses);
        double middle = (ranks.length - 1) / 2.0;
        double product = 0;
        double ofGuesses = 0;
        double ofLabels = 0;
        for (int at = 0; at < ranks.length; at++) {
            product += (ranks[at] - middle) * (heldOut[at] - middle);
            ofGuesses += (ranks[at] - middle) * (ranks[at] - middle);
            ofLabels += (heldOut[at] - middle) * (heldOut[at] - middle);
        }
        // With labels of two classes, the slope of the guesses' ranks over the labels' ranks is 2 AUC - 1.
        return binary ? (1 + product / ofLabels) / 2 : product / Math.sqrt(Math.max(1, ofGuesses * ofLabels));
    }

    /** From 0. Equal numbers share the mean of their ranks. */
    private static double[] ranks(double[] numbers) {
        double[] sorted = numbers.clone();
        Arrays.sort(sorted);
        double[] distinct = new double[sorted.length];
        double[] shared = new double[sorted.length];
        int count = 0;
        for (int from = 0, to = 0; from < sorted.length; from = to) {
            while (to < sorted.length && Double.compare(sorted[to], sorted[from]) == 0) {
                to++;
            }
            distinct[count] = sorted[from];
            shared[count++] = (from + to - 1) / 2.0;
        }
        double[] ranks = new double[numbers.length];
        for (int at = 0; at < ranks.length; at++) {
            ranks[at] = shared[Arrays.binarySearch(distinct, 0, count, numbers[at])];
        }
        return ranks;
    }
}
