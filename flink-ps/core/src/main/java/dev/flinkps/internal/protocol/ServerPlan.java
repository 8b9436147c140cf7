package dev.flinkps.internal.protocol;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.settings.CutRule;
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

    /** The rule as it applies to this job, in which a stream's epochs are rounds. */
    public CutRule fit(CutRule rule, boolean program) {
        if (program && rule.epochs() == 0) {
            throw new BadInputException("A program publishes at its barriers. Use Publishing.everyEpochs.");
        }
        for (String name : rule.halved()) {
            if (tables.stream().noneMatch(table -> table.name().equals(name))) {
                throw new BadInputException("There is no table " + name + " to publish in 16 bits.");
            }
        }
        if (!streaming || rule.epochs() == 0) {
            return rule;
        }
        if (roundsPerEpoch == 0) {
            throw new BadInputException("This stream has no epochs to publish at. Publish by rounds or by time.");
        }
        return new CutRule((long) rule.epochs() * roundsPerEpoch, 0, 0, rule.fullEvery(), rule.halved(), rule.checks());
    }
}
