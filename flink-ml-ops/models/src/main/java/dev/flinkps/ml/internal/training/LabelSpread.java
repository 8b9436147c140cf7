package dev.flinkps.ml.internal.training;

import dev.flinkps.data.Codec;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.LabelMoments;
import dev.flinkps.worker.WorkerContext;
import dev.flinkps.worker.WorkerState;
import java.util.List;

/** The mean and the deviation of the labels that one worker has learned in this epoch. A warm start thus goes on as the next epoch would. */
final class LabelSpread {
    private static final int COUNT = 0;
    private static final int MEAN = 1;
    private static final int DEVIATION = 2;
    private static final int EPOCH = 3;

    private final WorkerState<float[]> state;

    LabelSpread(WorkerContext context) {
        state = context.state("label spread", Codec.floats(), new float[4], (a, b) -> a[COUNT] >= b[COUNT] ? a : b);
    }

    void note(List<SparseExample> batch, long epoch) {
        if (state.get()[EPOCH] != (float) epoch) {
            state.set(new float[] {0, 0, 0, (float) epoch});
        }
        double earlier = state.get()[COUNT];
        double count = earlier;
        double mean = mean();
        double squares = earlier * deviation() * deviation();
        for (SparseExample example : batch) {
            if (example.isLearned()) {
                double distance = example.label() - mean;
                mean += distance / ++count;
                squares += distance * (example.label() - mean);
            }
        }
        if (count > earlier) {
            double deviation = LabelMoments.steadied(deviation(), Math.sqrt(squares / count), earlier, count - earlier);
            state.set(new float[] {(float) count, (float) mean, (float) deviation, (float) epoch});
        }
    }

    double mean() {
        return state.get()[MEAN];
    }

    double deviation() {
        return state.get()[DEVIATION];
    }
}
