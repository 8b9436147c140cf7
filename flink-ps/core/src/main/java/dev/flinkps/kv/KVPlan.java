package dev.flinkps.kv;

import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.settings.ProgramSettings;
import dev.flinkps.internal.tables.TableRules;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Merge;
import dev.flinkps.worker.Consistency;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * A {@link KVProgram} with its tables and settings. The same plan runs on Flink and in the test harness. Immutable: each
 * setting returns a new plan.
 */
public final class KVPlan<O> implements Serializable {
    private static final long serialVersionUID = 1L;

    private final KVProgram<O> program;
    private final ProgramSettings settings;
    private final TreeMap<String, PullFunction> functions;

    private KVPlan(KVProgram<O> program, ProgramSettings settings, Map<String, PullFunction> functions) {
        this.functions = new TreeMap<>(functions);
        this.program = program;
        this.settings = settings;
    }

    /** Asynchronous and uncompressed, with seed 0. */
    public static <O> KVPlan<O> of(KVProgram<O> program, ParameterTable... tables) {
        return new KVPlan<>(program, new ProgramSettings(TableRules.listed(tables)), Map.of());
    }

    private KVPlan<O> with(Consumer<ProgramSettings> change) {
        ProgramSettings copy = settings.copy();
        change.accept(copy);
        return new KVPlan<>(program, copy, functions);
    }

    public KVPlan<O> withConsistency(Consistency consistency) {
        return with(copy -> copy.consistency = consistency);
    }

    /** Seeds the initial values of the rows. */
    public KVPlan<O> withSeed(long seed) {
        return with(copy -> copy.seed = seed);
    }

    /** Names a function for {@link KVStore#pull(Slice, String, float...)}. */
    public KVPlan<O> withPullFunction(String name, PullFunction function) {
        Check.that(!name.isEmpty(), "a pull function needs a name");
        KVPlan<O> copy = new KVPlan<>(program, settings, functions);
        copy.functions.put(name, function);
        return copy;
    }

    /** Sends a table's pushes and pulls as 16-bit floats. Rows keep 32 bits. A value beyond ±65,504 fails the job. */
    public KVPlan<O> withHalfPrecision(ParameterTable table) {
        return with(copy -> copy.halfPrecision.add(listed(table)));
    }

    /**
     * Sends each pushed value as {@code threshold}, {@code -threshold} or 0. The worker keeps the rest, and adds it to
     * the next push. It needs a float for each value of the table, which must be dense or of fixed size.
     */
    public KVPlan<O> withTwoBitPushes(ParameterTable table, float threshold) {
        Check.positive("the threshold", threshold);
        Check.that(
                table.rows().orElse(Long.MAX_VALUE) <= ParameterTable.MAX_CELLS / table.width(),
                "2-bit pushes need a tensor or a fixed table of up to 1 GiB, which " + table.name() + " is not");
        Check.that(
                table.update().merge() == Merge.SUM,
                "2-bit pushes need pushes that add up, which those of " + table.name() + " do not");
        return with(copy -> copy.thresholds.put(listed(table), threshold));
    }

    /**
     * Keeps up to {@code rows} often-pulled rows on each worker, for as long as the staleness bound allows. A cached row
     * may lack the worker's own pushes until it waits for one. It needs a bound, so not {@link Consistency#async}.
     */
    public KVPlan<O> withHotRows(ParameterTable table, int rows) {
        Check.between("the number of hot rows", rows, 1, ParameterTable.MAX_CELLS / table.width());
        return with(copy -> copy.hotRows.put(listed(table), rows));
    }

    /** Fails the job, naming the missing workers, when one has waited so long at a barrier. By default they wait for ever. */
    public KVPlan<O> withBarrierTimeout(Duration timeout) {
        Check.that(timeout.toMillis() >= 100, "the barrier timeout must be at least 100 ms, but is " + timeout);
        return with(copy -> copy.barrierTimeoutMillis = timeout.toMillis());
    }

    /**
     * The most pulled bytes that a worker keeps in order to resume; 64 MiB by default. Those of finished rounds do not
     * count. A checkpoint that finds a worker past the limit fails the job.
     */
    public KVPlan<O> withJournalLimit(int bytes) {
        return with(copy -> copy.journalBytes = Check.between("the journal limit", bytes, 1024, 1 << 30));
    }

    private String listed(ParameterTable table) {
        settings.indexOf(table);
        return table.name();
    }

    /** A plan with these tables and settings, for another program. */
    public <P> KVPlan<P> withProgram(KVProgram<P> other) {
        return new KVPlan<>(other, settings, functions);
    }

    public KVProgram<O> program() {
        return program;
    }

    /** Called by {@code Access}. */
    ProgramSettings settings() {
        return settings.copy();
    }

    /** Called by {@code Access}. */
    Map<String, PullFunction> functions() {
        return new TreeMap<>(functions);
    }
}
