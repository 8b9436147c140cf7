package dev.flinkps.internal.worker;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import dev.flinkps.data.Codecs;
import dev.flinkps.data.Dataset;
import dev.flinkps.worker.TrainingPlan;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where a worker's examples come from.
 *
 * @param dataset what the worker reads itself, or null if it is offered a stream
 * @param codec stores the examples that a checkpoint finds pending
 * @param alignmentLimit how many examples of a stream it may take in to reach a checkpoint barrier
 */
public record WorkerInput<I>(
        @Nullable Dataset<I> dataset, Codec<List<I>> codec, Starvation starvation, int alignmentLimit)
        implements Serializable {
    public static <I> WorkerInput<I> of(Dataset<I> dataset) {
        return new WorkerInput<>(dataset, Codecs.listsOf(dataset.codec()), Starvation.WAIT, 0);
    }

    /** Refuses a plan whose epochs are meant for the other kind of input. */
    public static void checkEpochs(TrainingPlan<?, ?> plan, boolean streaming) {
        if (streaming && plan.epochs() > 1) {
            throw new BadInputException("A stream is read once, but the plan asks for " + plan.epochs()
                    + " epochs. Train on a Dataset, or use withRoundsPerEpoch.");
        }
        if (!streaming && plan.roundsPerEpoch() > 0) {
            throw new BadInputException(
                    "An epoch of a Dataset is one pass over it. withRoundsPerEpoch is for streams.");
        }
    }

    String fingerprint() {
        return dataset == null ? WorkerSnapshot.STREAM : dataset.fingerprint();
    }
}
