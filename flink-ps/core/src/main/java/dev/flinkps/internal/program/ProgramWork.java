package dev.flinkps.internal.program;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.protocol.Participant;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.settings.ProgramSettings;
import dev.flinkps.internal.tables.TableRules;
import dev.flinkps.internal.worker.Work;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.kv.PullFunction;
import java.util.Map;

/** Workers that each run a program. */
public record ProgramWork<O>(KVProgram<O> program, ProgramSettings settings, Map<String, PullFunction> functions)
        implements Work<Void, O> {
    static final int TICKS_PER_TIMEOUT = 10;

    public ProgramWork {
        settings.tables.forEach(TableRules::requirePushedWhole);
        if (!settings.hotRows.isEmpty() && settings.consistency.staleness().isEmpty()) {
            throw new BadInputException(
                    "Hot rows need a staleness bound, and async has none. Use Consistency.staleBy.");
        }
    }

    @Override
    public ServerPlan serverPlan() {
        return new ServerPlan(
                settings.tables, settings.consistency, settings.seed, 0, false, functions, epochs -> false);
    }

    @Override
    public long tickMillis() {
        return settings.barrierTimeoutMillis / TICKS_PER_TIMEOUT;
    }

    @Override
    public Participant<Void> create(int index, int workers, int shards, Participant.Host<O> host) {
        return new ProgramMachine<>(this, index, workers, shards, host);
    }
}
