package dev.flinkps.publish;

import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.TrainingPlan;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * Makes a prediction from a model's values. Where rows are pulled, it is first called with zeros to find out which it
 * reads. So it must change nothing, and which keys it reads must not depend on their values.
 */
@FunctionalInterface
public interface Scorer<I, P> extends Serializable {
    P score(I input, ModelView model);

    /** A plan that scores by pulling rows of these tables and pushes nothing, for a model too big to copy. */
    default TrainingPlan<I, P> pulling(ParameterTable... tables) {
        // A key that the model lacks reads as zero, as it does in a copy of the model.
        ParameterTable[] read = Arrays.stream(tables)
                .map(table -> table.initializedBy(Initializer.constant(0)))
                .toArray(ParameterTable[]::new);
        return TrainingPlan.of(new PullingWorker<>(this, List.of(read)), read).withConsistency(Consistency.async());
    }
}
