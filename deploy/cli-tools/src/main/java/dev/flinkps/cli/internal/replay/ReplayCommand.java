package dev.flinkps.cli.internal.replay;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ScheduleSettings.STRATEGY;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.InputSettings.ON_BAD_LINE;

import dev.flinkps.cli.internal.files.UserJars;
import dev.flinkps.cli.internal.report.ModelSummary;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Replay;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.internal.input.FormatChoice;
import dev.flinkps.ml.internal.job.FileEvents;
import dev.flinkps.ml.internal.job.JobBuilder;
import dev.flinkps.ml.internal.settling.Settled;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.model.Model;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "replay",
        description =
                "Repeat a run of train --record on one thread, to the same bits, and show how a row got its value.")
public final class ReplayCommand extends ReportingCommand {
    private static final Pattern ROW = Pattern.compile("(?:(.+):)?([+-]?[0-9]+)");

    /** How far a loss may be from the recorded run's, as a share of it, when sums are made in another order. */
    private static final double ROUNDING = 1e-4;

    /** Factors and nets amplify small differences, and the statistics that damp a net are partly estimated since arithmetic 1. */
    private static final double DRIFT = 1e-2;

    @Parameters(paramLabel = "FILE", description = "The trace. That of a stream holds its examples.")
    private Path trace = Path.of("");

    @Option(names = "--data", paramLabel = "PATH", description = "The run's files, if they have moved.")
    private @Nullable String dataPath;

    @Option(
            names = "--until-round",
            paramLabel = "N",
            description = "Stop before round N, counting from 0. This also works on the trace of a run that failed.")
    private long untilRound = Long.MAX_VALUE;

    @Option(
            names = "--key",
            paramLabel = "[TABLE:]KEY",
            description =
                    "List every update of this row, with the ids of its examples; the default table is weights. May be repeated.")
    private List<String> keys = new ArrayList<>();

    @Option(
            names = "--model-dir",
            paramLabel = "DIR",
            description =
                    "The model that the run saved. Fail unless the replay has its counts and losses, and with the same arithmetic its hash.")
    private @Nullable Path modelDir;

    @Option(names = "--jar", paramLabel = "FILE", description = "The jar with the run's --update-function.")
    private List<Path> jars = new ArrayList<>();

    @Override
    public Integer call() throws IOException {
        long start = System.nanoTime();
        Require.between("--until-round", untilRound, 0, Long.MAX_VALUE);
        Require.that(
                modelDir == null || untilRound == Long.MAX_VALUE,
                "--model-dir is compared with the end of the run. Leave out --until-round.");
        Spec run = Spec.ofCheckpoint(Replay.propertiesOf(trace));
        Require.that(
                run.has(STRATEGY),
                trace
                        + " was not recorded by train. Replay it from Java, with its own plan: see dev.flinkps.harness.Replay.");
        UserJars.load(jars);
        // The trace has the batch sizes, and the spec as the run had settled it.
        TrainingPlan<SparseExample, ScoredBatch> plan = Settled.of(run).plan(JobBuilder.learnerOf(run));
        Replay<SparseExample, ScoredBatch> replay = replayOf(run, plan).stopAtRound(untilRound);
        List<Map<String, Object>> updates = new ArrayList<>();
        keys.forEach(key -> watch(replay, plan, key, updates));
        if (modelDir != null) {
            replay.comparedWith(
                    Model.open(modelDir),
                    run.get(MODEL).hasNet() || run.get(MODEL).hasRank() ? DRIFT : ROUNDING,
                    Learner.LOSS,
                    Learner.VALIDATION_LOSS);
        }
        Optional<String> inexact = replay.whyBitsMayDiffer();
        inexact.ifPresent(why -> terminal.warn(why
                + (modelDir == null
                        ? " The order and the counts are checked, but other data with as many examples would pass. Give --model-dir with the run's model to check the losses too."
                        : " The order, the counts and the losses are checked.")));
        Outcome<ScoredBatch> outcome = replay.run();
        if (report.isJson() && !keys.isEmpty()) {
            report.put("updates", updates);
        }
        report.put("examples", outcome.progress().examples())
                .put("rounds", outcome.progress().rounds())
                .put(
                        "rows",
                        plan.tables().stream()
                                .mapToLong(table -> outcome.rows(table.name()).size())
                                .sum())
                .put("model_sha256", outcome.modelSha256())
                .put("bits_compared", inexact.isEmpty());
        ModelSummary.putLoss(
                report, new ModelShape(run), "progressive", outcome.progress().metrics(), Learner.LOSS);
        report.put("seconds", (System.nanoTime() - start) / 1e9).print(terminal.out());
        return 0;
    }

    private Replay<SparseExample, ScoredBatch> replayOf(Spec run, TrainingPlan<SparseExample, ScoredBatch> plan)
            throws IOException {
        if (Replay.holdsExamples(trace)) {
            Require.that(dataPath == null, trace + " is of a stream, and holds its examples. Leave out --data.");
            return Replay.ofStream(trace, plan, TypeInformation.of(SparseExample.class));
        }
        // The run may have been resumed so as to skip bad lines. If the input differs, the trace's checksums say so.
        DataFiles data = new DataFiles(
                run.with(ON_BAD_LINE, "skip").with(DATA, dataPath == null ? run.get(DATA) : dataPath), warning -> {});
        RecordFormat format = FormatChoice.ofRun(run).withoutFeatureValues();
        ExampleFiles files = Replay.arithmeticOf(trace) == 0 ? data.open(format).splitByRowGroups() : data.open(format);
        return Replay.of(
                trace,
                plan,
                JobBuilder.datasetOf(FileEvents.forTraining(files, data.spec(), decision -> {}), data, format));
    }

    /** Whether the worker needs this row for the example, which then has a part in the row's update. */
    private static boolean pulls(Worker<SparseExample, ?> worker, SparseExample example, String table, long key) {
        Set<Long> pulled = new HashSet<>();
        worker.request(List.of(example), (from, keys) -> {
            if (from.name().equals(table)) {
                LongStream.of(keys).forEach(pulled::add);
            }
        });
        return pulled.contains(key);
    }

    private void watch(
            Replay<SparseExample, ScoredBatch> replay,
            TrainingPlan<SparseExample, ScoredBatch> plan,
            String option,
            List<Map<String, Object>> updates) {
        Matcher row = ROW.matcher(option);
        Require.that(
                row.matches() && new BigInteger(row.group(2)).bitLength() < Long.SIZE,
                "--key takes a 64-bit key or TABLE:KEY, such as weights:17, but got \"" + option + "\".");
        String table = row.group(1) == null ? "weights" : row.group(1);
        long key = Long.parseLong(row.group(2));
        replay.watchWithExamples(table, key, (update, examples) -> {
            List<String> ids = examples.stream()
                    .filter(example -> example.isLearned() && !example.id().isEmpty())
                    .filter(example -> pulls(plan.worker(), example, table, key))
                    .map(SparseExample::id)
                    .toList();
            if (report.isJson()) {
                updates.add(new TreeMap<>(Map.of(
                        "table",
                        table,
                        "key",
                        key,
                        "round",
                        update.round(),
                        "push",
                        update.push(),
                        "before",
                        update.before(),
                        "after",
                        update.after(),
                        "sources",
                        update.sources(),
                        "ids",
                        ids)));
            } else {
                String sources =
                        update.sources().stream().map(Replay.Source::toString).collect(Collectors.joining("; "));
                terminal.out()
                        .printf(
                                Locale.ROOT,
                                "%s:%d  round %d  push %s  %s -> %s  from %s%s%n",
                                table,
                                key,
                                update.round(),
                                Arrays.toString(update.push()),
                                Arrays.toString(update.before()),
                                Arrays.toString(update.after()),
                                sources,
                                ids.isEmpty() ? "" : "  ids " + String.join(", ", ids));
            }
        });
    }
}
