package dev.flinkps.ml.graph;

import java.util.SplittableRandom;

/** The gradients of one batch of walks. Nodes are known by their row in the pulled arrays. */
final class SkipGram {
    private static final int NEGATIVES = 5;

    final float[] inputGradient;
    final float[] outputGradient;
    double loss;
    long pairs;

    private final float[] inputs;
    private final float[] outputs;
    private final int width;

    SkipGram(float[] inputs, float[] outputs, int width) {
        this.inputs = inputs;
        this.outputs = outputs;
        this.width = width;
        inputGradient = new float[inputs.length];
        outputGradient = new float[outputs.length];
    }

    void learn(int[][] walks, int window, SplittableRandom random) {
        for (int[] walk : walks) {
            for (int centre = 0; centre < walk.length; centre++) {
                // A random reach weights near nodes more.
                int reach = 1 + random.nextInt(window);
                int from = Math.max(0, centre - reach);
                int to = Math.min(walk.length - 1, centre + reach);
                for (int other = from; other <= to; other++) {
                    if (other != centre) {
                        add(walk[centre], walk[other], true, 1);
                    }
                }
                pairs += to - from;
                // The pairs of one centre share their negatives, which are drawn from the nodes of the batch.
                for (int negative = 0; negative < NEGATIVES; negative++) {
                    add(walk[centre], random.nextInt(inputs.length / width), false, to - from);
                }
            }
        }
    }

    private void add(int input, int output, boolean related, int weight) {
        int in = input * width;
        int out = output * width;
        float margin = 0;
        for (int c = 0; c < width; c++) {
            margin += inputs[in + c] * outputs[out + c];
        }
        double probability = 1 / (1 + StrictMath.exp(-margin));
        loss -= weight * Math.log(Math.max(1e-12, related ? probability : 1 - probability));
        float error = (float) (weight * (probability - (related ? 1 : 0)));
        for (int c = 0; c < width; c++) {
            inputGradient[in + c] += error * outputs[out + c];
            outputGradient[out + c] += error * inputs[in + c];
        }
    }
}
