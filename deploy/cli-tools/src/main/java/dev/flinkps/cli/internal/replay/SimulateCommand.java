package dev.flinkps.cli.internal.replay;

import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Simulation;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.learn.ScoredBatch;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "simulate",
        description =
                "Run small training jobs in the deterministic simulator, each with the mode, input and faults that its seed picks. Checks exactly-once, staleness, memory, progress, and that faults change no bit of a synchronous model. Exits with 1 if a seed fails.")
final class SimulateCommand extends ReportingCommand {
    private static final int FAILURES_SHOWN = 3;

    @Option(names = "--seeds", paramLabel = "N", description = "Run seeds 0 to N-1 (default: 1000).")
    private @Nullable Long seeds;

    @Option(names = "--seed", paramLabel = "N", description = "Run this seed alone, and show its timeline.")
    private @Nullable Long onlySeed;

    @Override
    public Integer call() throws IOException {
        Require.that(seeds == null || onlySeed == null, "Pass --seeds or --seed, not both.");
        long count = onlySeed != null ? 1 : seeds == null ? 1000 : seeds;
        Require.between("--seeds", count, 1, Integer.MAX_VALUE);
        long start = System.nanoTime();
        long failures = 0;
        long crashes = 0;
        for (long i = 0; i < count; i++) {
            long seed = onlySeed == null ? i : onlySeed;
            RandomJob job = RandomJob.of(seed);
            try {
                crashes += simulate(job, seed).crashes();
            } catch (AssertionError e) {
                if (++failures <= FAILURES_SHOWN) {
                    terminal.err()
                            .println(job.description() + "\n" + e.getMessage()
                                    + "\nRerun with: flink-ps simulate --seed " + seed + "\n");
                }
            }
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        report.put("seeds", count)
                .put("failures", failures)
                .put("crashes", crashes)
                .put("seconds", seconds)
                .put("seeds_per_second", count / seconds)
                .print(terminal.out());
        return failures == 0 ? 0 : 1;
    }

    private Outcome<ScoredBatch> simulate(RandomJob job, long seed) {
        Simulation<ScoredBatch> simulation = job.start(seed);
        Outcome<ScoredBatch> outcome = simulation.run();
        if (job.reproducible()
                && !outcome.modelSha256()
                        .equals(job.scenario().start(seed).run().modelSha256())) {
            throw new AssertionError("Seed " + seed + " failed. same bits: its faults changed a synchronous model\n"
                    + simulation.timeline());
        }
        if (onlySeed != null) {
            terminal.err().println(job.description() + "\n" + simulation.timeline());
            report.put("examples", outcome.progress().examples()).put("model_sha256", outcome.modelSha256());
        }
        return outcome;
    }
}
