package dev.flinkps.ml.internal.training;

import dev.flinkps.data.Codec;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.LabelMoments;
import dev.flinkps.worker.WorkerContext;
import dev.flinkps.worker.WorkerState;
import java.util.List;

/** The mean and the deviation of the labels that one worker has learned. */
final class LabelSpread {
    private static final int COUNT = 0;
    private static final int MEAN = 1;
    private static final int DEVIATION = 2;

    private final WorkerState<float[]> state;

    LabelSpread(WorkerContext context) {
        state = context.state("label spread", Codec.floats(), new float[3], (a, b) -> a[COUNT] >= b[COUNT] ? a : b);
    }

    void note(List<SparseExample> batch) {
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
            state.set(new float[] {(float) count, (float) mean, (float) deviation});
        }
    }

    double mean() {
        return state.get()[MEAN];
    }

    double deviation() {
        return state.get()[DEVIATION];
    }
}
