package dev.flinkps.internal.worker;

import dev.flinkps.internal.protocol.Participant;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.worker.TrainingPlan;
import java.io.Serializable;
import java.util.Optional;

/** What a job's workers do: training on examples, or a program. It travels to the tasks, which make their parts from it. */
public interface Work<I, O> extends Serializable {
    ServerPlan serverPlan();

    /** How often a worker needs a {@link Participant#tick}, or 0 for never. */
    long tickMillis();

    Participant<I> create(int index, int workers, int shards, Participant.Host<O> host);

    /** Empty unless examples are offered to the workers. */
    default Optional<WorkerInput<I>> stream() {
        return Optional.empty();
    }

    record Training<I, O>(
            TrainingPlan<I, O> plan,
            WorkerInput<I> input,
            @Override long tickMillis) implements Work<I, O> {
        @Override
        public ServerPlan serverPlan() {
            return ServerPlan.of(plan, stream().isPresent());
        }

        @Override
        public Participant<I> create(int index, int workers, int shards, Participant.Host<O> host) {
            return new WorkerMachine<>(plan, index, workers, shards, input, host);
        }

        @Override
        public Optional<WorkerInput<I>> stream() {
            return Optional.of(input).filter(candidate -> candidate.dataset() == null);
        }
    }
}
