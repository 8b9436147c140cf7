package dev.flinkps.ml.learn;

import dev.flinkps.data.Dataset;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.formulas.Loss;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Seeded click logs. */
final class Logs {
    private Logs() {}

    static SparseExample ofIds(float label, long... keys) {
        float[] ones = new float[keys.length];
        Arrays.fill(ones, 1);
        return new SparseExample(label, keys, ones);
    }

    /** Each id adds a normal effect of this deviation to the logit. Each column is repeated, as a city repeats its country. */
    static List<SparseExample> clicks(int rows, int columns, int ids, double effect, int repeats) {
        Random random = new Random(1);
        double[] effects = Stream.generate(random::nextGaussian)
                .limit((long) columns * ids)
                .mapToDouble(normal -> effect * normal)
                .toArray();
        return Stream.generate(() -> {
                    int[] drawn = IntStream.range(0, columns)
                            .map(column -> column * ids + random.nextInt(ids))
                            .toArray();
                    double logit =
                            Arrays.stream(drawn).mapToDouble(id -> effects[id]).sum() - 1;
                    return ofIds(
                            random.nextDouble() < Loss.LOGISTIC.prediction(logit) ? 1 : 0,
                            IntStream.range(0, columns * repeats)
                                    .mapToLong(i -> (long) drawn[i / repeats] * repeats + i % repeats)
                                    .toArray());
                })
                .limit(rows)
                .toList();
    }

    /** Dealt out to so many parts in turn. */
    static Dataset<SparseExample> dealt(List<SparseExample> examples, int parts) {
        return Dataset.of(
                SparseExample.CODEC,
                IntStream.range(0, parts)
                        .mapToObj(part -> IntStream.iterate(part, i -> i < examples.size(), i -> i + parts)
                                .mapToObj(examples::get)
                                .toList())
                        .toList());
    }
}
