package dev.flinkps.ml.internal.settling;

import dev.flinkps.data.Dataset;
import dev.flinkps.ml.data.SparseExample;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.IntStream;

/**
 * The start of the training data, read once for all the defaults that depend on it.
 *
 * @param head the first thousand, which show what an example is like
 * @param all enough to try rates on, if they were asked for
 */
public record FirstExamples(List<SparseExample> head, List<SparseExample> all) {
    private static final int HEAD_EXAMPLES = 1000;
    private static final int HEAD_FEATURES = 1_000_000;

    /** Rates are tried on these in about a fifth of a second. */
    private static final int TRIAL_FEATURES = 400_000;

    private static final int TRIAL_EXAMPLES = 50_000;

    private static final double FAR_IN_DEVIATIONS = 5;

    /** Gathers examples until it has enough. */
    private static final class Collector {
        final List<SparseExample> examples = new ArrayList<>();
        final boolean forTrial;
        long features;
        int head;
        boolean headIsFull;

        Collector(boolean forTrial) {
            this.forTrial = forTrial;
        }

        /** Says whether it wants more. */
        boolean add(SparseExample example) {
            examples.add(example);
            features += example.size();
            head = headIsFull ? head : examples.size();
            headIsFull |= head == HEAD_EXAMPLES || features > HEAD_FEATURES;
            return !headIsFull || (forTrial && features < TRIAL_FEATURES && examples.size() < TRIAL_EXAMPLES);
        }

        FirstExamples finish() {
            return new FirstExamples(examples.subList(0, head), examples);
        }
    }

    public static FirstExamples of(Dataset<SparseExample> data, boolean forTrial) throws IOException {
        Collector collector = new Collector(forTrial);

        for (byte[] position : data.share(0, 1, 0)) {
            try (Dataset.Reader<SparseExample> reader = data.open(position, (name, sum, count) -> {})) {
                for (SparseExample example = reader.next(); example != null; example = reader.next()) {
                    if (!collector.add(example)) {
                        return collector.finish();
                    }
                }
            }
        }
        return collector.finish();
    }

    public static FirstExamples ofStream(List<SparseExample> sample) {
        Collector collector = new Collector(true);
        for (SparseExample example : sample) {
            if (!collector.add(example)) {
                break;
            }
        }
        return collector.finish();
    }

    /** The mean for an example. */
    OptionalDouble features() {
        return head.stream().mapToInt(SparseExample::size).average();
    }

    boolean labelsAreFarFromZero() {
        double[] labels = head.stream()
                .filter(SparseExample::isLearned)
                .mapToDouble(SparseExample::label)
                .toArray();
        double mean = Arrays.stream(labels).average().orElse(0);
        double deviation = Math.sqrt(Arrays.stream(labels)
                .map(label -> (label - mean) * (label - mean))
                .average()
                .orElse(0));
        return deviation > 0 && Math.abs(mean) > FAR_IN_DEVIATIONS * deviation;
    }

    boolean valuesVary() {
        return head.stream()
                .anyMatch(example -> IntStream.range(0, example.size()).anyMatch(i -> Math.abs(example.value(i)) != 1));
    }
}
