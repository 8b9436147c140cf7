package dev.flinkps.internal.server;

import dev.flinkps.kv.PullFunction;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.StopRule;
import dev.flinkps.worker.TrainingPlan;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/** What servers need to know of a job, whatever its workers do. */
public record ServerPlan(
        List<ParameterTable> tables,
        Consistency consistency,
        long seed,
        int roundsPerEpoch,
        boolean streaming,
        Map<String, PullFunction> functions,
        StopRule stopRule)
        implements Serializable {
    public static ServerPlan of(TrainingPlan<?, ?> plan, boolean streaming) {
        int epochs = plan.epochs();
        StopRule rule = plan.stopRule();
        return new ServerPlan(
                plan.tables(),
                plan.consistency(),
                plan.seed(),
                plan.roundsPerEpoch(),
                streaming,
                Map.of(),
                passes -> NextPass.after(passes, epochs, rule) == NextPass.NONE);
    }
}
