package dev.flinkps.deep.net;

import static java.util.Objects.requireNonNull;

import ai.djl.engine.EngineException;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.pytorch.engine.PtNDArray;
import ai.djl.pytorch.jni.JniUtils;
import dev.flinkps.data.BadInputException;
import dev.flinkps.data.DivergenceException;
import dev.flinkps.deep.data.ImageSet;
import dev.flinkps.deep.optimize.Objective;
import java.io.IOException;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One worker's passes through a net. Each pass has a manager of its own, which frees all native memory at its end.
 *
 * <p>It calls the engine's own backward pass. DJL's gradient collector is one for the whole JVM, which workers may share.
 */
final class NetSession implements Objective.Session {
    private static final double STATISTICS_RATE = 0.1;
    private static final int IMAGES_FOR_STATISTICS = 1024;

    /** Guessing among a million classes costs 14. Far above that, weights can grow for many steps before they overflow. */
    private static final double DIVERGED_LOSS = 10_000;

    private static final AtomicInteger OPENED = new AtomicInteger();

    private final ImageClassifier classifier;
    private final ImageBatches batches;
    private final NDManager root;
    private final TensorBank weightBank;
    private final TensorBank statisticsBank;

    NetSession(ImageClassifier classifier, long seed) throws IOException {
        ImageClassifier.stayOffline();
        this.classifier = classifier;
        weightBank = new TensorBank(classifier.weights());
        statisticsBank = new TensorBank(classifier.statistics());
        batches = new ImageBatches(classifier.images, seed);
        root = Torch.newManager(OPENED.getAndIncrement());
        // The engine sets a thread up on its first question, and would then undo an earlier setting.
        JniUtils.getNumThreads();
        JniUtils.setNumThreads(classifier.threads);
    }

    @Override
    public float gradient(float[] weights, float[] statistics, long first, int count, float[] gradient)
            throws IOException {
        weightBank.load(weights);
        ImageBatches.Places places = new ImageBatches.Places(true, first, count);
        try (Pass pass = new Pass(statistics, true, STATISTICS_RATE)) {
            pass.forward(places);
            JniUtils.backward(
                    (PtNDArray) pass.logits(),
                    (PtNDArray) pass.manager.create(pass.slopes, pass.logits().getShape()),
                    false,
                    false);
            weightBank.read(NDArray::getGradient, gradient);
            statisticsBank.read(UnaryOperator.identity(), statistics);
            batches.readBeyond(places);
            return (float) (pass.loss / count);
        }
    }

    @Override
    public Objective.TestSums test(
            float[] weights, float[] statistics, int batchSize, int worker, int workers, Runnable pause)
            throws IOException {
        weightBank.load(weights);
        for (int done = 0;
                statistics.length > 0
                        && (long) done * batchSize < Math.min(IMAGES_FOR_STATISTICS, classifier.images.size(true));
                done++) {
            try (Pass pass = new Pass(statistics, false, 1.0 / (done + 1))) {
                pass.forward(new ImageBatches.Places(true, (long) done * batchSize, batchSize));
                statisticsBank.read(UnaryOperator.identity(), statistics);
            }
            pause.run();
        }
        long start = classifier.images.size(false) * worker / workers;
        long end = classifier.images.size(false) * (worker + 1) / workers;
        double loss = 0;
        long errors = 0;
        for (long first = start; first < end; first += batchSize) {
            try (Pass pass = new Pass(statistics, false, 0)) {
                pass.forward(new ImageBatches.Places(false, first, (int) Math.min(batchSize, end - first)));
                loss += pass.loss;
                errors += pass.errors;
            }
            pause.run();
        }
        return new Objective.TestSums(loss, errors, end - start);
    }

    @Override
    public void close() throws IOException {
        root.close();
        batches.close();
    }

    private final class Pass extends Layers implements AutoCloseable {
        final NDManager manager = root.newSubManager();
        double loss;
        int errors;

        /** The gradient of the mean loss by the logits. */
        float[] slopes = {};

        private final boolean learns;
        private final double statisticsRate;
        private List<SplittableRandom> randoms = List.of();
        private @Nullable NDArray logits;

        Pass(float[] statistics, boolean learns, double statisticsRate) {
            this.learns = learns;
            this.statisticsRate = statisticsRate;
            statisticsBank.load(statistics);
            statisticsBank.startPass();
            weightBank.startPass();
            JniUtils.setGradMode(learns);
        }

        NDArray logits() {
            return requireNonNull(logits);
        }

        void forward(ImageBatches.Places places) throws IOException {
            ImageSet images = classifier.images;
            ImageBatches.Batch batch = batches.take(places);
            randoms = batch.randoms();
            int count = places.count();
            // The channels stay side by side in memory, which the engine's convolutions and pools are faster with.
            NDArray input = manager.create(
                            batch.pixels(),
                            new Shape(count, images.side(), images.side(), images.channels()),
                            DataType.FLOAT32)
                    .transpose(0, 3, 1, 2);
            try {
                logits = classifier.net.forward(input, images.classes(), this);
            } catch (EngineException e) {
                throw new BadInputException(
                        "The engine cannot run a batch of " + count + ": "
                                + String.valueOf(e.getMessage())
                                        .lines()
                                        .findFirst()
                                        .orElse(""),
                        e);
            }
            judge(batch.labels().stream().mapToInt(Integer::intValue).toArray(), images.classes());
            if (loss / count > DIVERGED_LOSS) {
                throw new DivergenceException("Training diverged: a batch has a loss of " + (float) (loss / count)
                        + ". Lower the learning rate.");
            }
        }

        private void judge(int[] labels, int classes) {
            slopes = new float[labels.length * classes];
            Torch.read(logits(), slopes, 0);
            for (int image = 0; image < labels.length; image++) {
                int start = image * classes;
                int best = IntStream.range(start, start + classes)
                        .reduce((a, b) -> slopes[b] > slopes[a] ? b : a)
                        .orElseThrow();
                double largest = slopes[best];
                double normalizer = largest
                        + StrictMath.log(IntStream.range(start, start + classes)
                                .mapToDouble(at -> StrictMath.exp(slopes[at] - largest))
                                .sum());
                loss += normalizer - slopes[start + labels[image]];
                errors += best == start + labels[image] ? 0 : 1;
                for (int c = 0; c < classes; c++) {
                    slopes[start + c] =
                            (float) ((StrictMath.exp(slopes[start + c] - normalizer) - (c == labels[image] ? 1 : 0))
                                    / labels.length);
                }
            }
        }

        @Override
        public NDArray weights(String name, Shape shape, float mean, float spread) {
            NDArray weights = weightBank.next(manager, name, shape);
            if (learns) {
                weights.setRequiresGradient(true);
            }
            return weights;
        }

        @Override
        NDArray statistics(String name, Shape shape, float initial) {
            return statisticsBank.next(manager, name, shape);
        }

        @Override
        double statisticsRate() {
            return statisticsRate;
        }

        @Override
        public NDArray dropout(NDArray input, double share) {
            if (!learns) {
                return input;
            }
            float[] mask = new float[(int) input.size()];
            int each = mask.length / randoms.size();
            for (int i = 0; i < mask.length; i++) {
                mask[i] = randoms.get(i / each).nextDouble() < share ? 0 : (float) (1 / (1 - share));
            }
            return input.mul(manager.create(mask, input.getShape()));
        }

        @Override
        public void close() {
            JniUtils.setGradMode(false);
            manager.close();
        }
    }
}
