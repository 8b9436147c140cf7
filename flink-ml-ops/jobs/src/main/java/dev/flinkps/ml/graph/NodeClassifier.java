package dev.flinkps.ml.graph;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.NodePairs;
import dev.flinkps.model.Model;
import it.unimi.dsi.fastutil.longs.Long2IntLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/** Judges embeddings by how well softmax regression tells the nodes' classes from them. It works in memory. */
public final class NodeClassifier {
    private static final int MAX_CLASSES = 1000;
    private static final int EPOCHS = 30;
    private static final double RATE = 0.5;
    private static final double DECAY = 1e-4;

    private final Long2IntLinkedOpenHashMap classOfNode = new Long2IntLinkedOpenHashMap();
    private final Map<String, Integer> classes = new HashMap<>();

    /**
     * Reads lines of a node and its class.
     *
     * @throws BadInputException if a node has two classes, or there are fewer than 2 or more than 1,000
     */
    public NodeClassifier(NodePairs labels) throws IOException {
        labels.forEach((node, name) -> {
            int number = classes.computeIfAbsent(name, unused -> classes.size());
            if (classOfNode.getOrDefault(NodePairs.keyOf(node), number) != number) {
                throw new BadInputException("The labels give node " + node.replaceAll("\\p{C}", "?") + " two classes.");
            }
            classOfNode.put(NodePairs.keyOf(node), number);
        });
        if (classes.size() < 2 || classes.size() > MAX_CLASSES) {
            throw new BadInputException(
                    "The labels must have from 2 to " + MAX_CLASSES + " classes, but have " + classes.size() + ".");
        }
    }

    public boolean hasLabel(long node) {
        return classOfNode.containsKey(node);
    }

    /** Trains on a random half of the labelled nodes, and tests on the rest. A node without edges has an embedding of zeros. */
    public double accuracy(Model model, long seed) throws IOException {
        int width = model.width(DeepWalk.EMBEDDINGS);
        Map<Long, double[]> features = new HashMap<>();
        model.forEachRow(DeepWalk.EMBEDDINGS, (node, values) -> {
            if (hasLabel(node)) {
                features.put(node, unitWithBias(values));
            }
        });
        double[] unknown = unitWithBias(new float[width]);
        Random random = new Random(seed);
        long[] nodes =
                LongArrays.shuffle(classOfNode.keySet().longStream().sorted().toArray(), random);
        long[] training = Arrays.copyOf(nodes, nodes.length / 2);
        double[][] weights = new double[classes.size()][width + 1];
        for (int epoch = 0; epoch < EPOCHS; epoch++) {
            for (long node : LongArrays.shuffle(training, random)) {
                step(
                        weights,
                        features.getOrDefault(node, unknown),
                        classOfNode.get(node),
                        RATE * (EPOCHS - epoch) / EPOCHS);
            }
        }
        return Arrays.stream(nodes, training.length, nodes.length)
                .mapToInt(node -> {
                    double[] scores = scores(weights, features.getOrDefault(node, unknown));
                    int best = IntStream.range(0, scores.length)
                            .reduce((a, b) -> scores[b] > scores[a] ? b : a)
                            .orElseThrow();
                    return best == classOfNode.get(node) ? 1 : 0;
                })
                .average()
                .orElseThrow();
    }

    private static double[] unitWithBias(float[] values) {
        double norm = Math.sqrt(IntStream.range(0, values.length)
                .mapToDouble(c -> (double) values[c] * values[c])
                .sum());
        return IntStream.rangeClosed(0, values.length)
                .mapToDouble(c -> c == values.length ? 1 : values[c] / Math.max(norm, 1e-12))
                .toArray();
    }

    private static double[] scores(double[][] weights, double[] x) {
        double[] scores = new double[weights.length];
        for (int k = 0; k < weights.length; k++) {
            for (int c = 0; c < x.length; c++) {
                scores[k] += weights[k][c] * x[c];
            }
        }
        return scores;
    }

    private static void step(double[][] weights, double[] x, int label, double rate) {
        double[] scores = scores(weights, x);
        double most = Arrays.stream(scores).max().orElseThrow();
        double[] odds =
                Arrays.stream(scores).map(score -> StrictMath.exp(score - most)).toArray();
        double total = Arrays.stream(odds).sum();
        for (int k = 0; k < weights.length; k++) {
            double error = odds[k] / total - (k == label ? 1 : 0);
            for (int c = 0; c < x.length; c++) {
                weights[k][c] -= rate * (error * x[c] + DECAY * weights[k][c]);
            }
        }
    }
}
