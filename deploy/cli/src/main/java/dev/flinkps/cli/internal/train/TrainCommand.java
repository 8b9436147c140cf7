package dev.flinkps.cli.internal.train;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.settings.CommandSettings.FLINK_SETTING;
import static dev.flinkps.ml.settings.CommandSettings.JSON;
import static dev.flinkps.ml.settings.CommandSettings.TEST;
import static dev.flinkps.ml.settings.CommandSettings.TOP;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.InputSettings.KAFKA_PROPERTY;
import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static dev.flinkps.ml.settings.OutputSettings.RECORD;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;

import dev.flinkps.cli.internal.report.ModelSummary;
import dev.flinkps.cli.internal.terminal.Report;
import dev.flinkps.cli.internal.terminal.Secrets;
import dev.flinkps.cli.internal.terminal.SettingFlags;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.Traces;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.job.FeatureTables;
import dev.flinkps.ml.internal.job.FileEvents;
import dev.flinkps.ml.internal.job.Recipe;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.settings.AllSettings;
import dev.flinkps.ml.settings.SpecFile;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "train",
        description = "Train a model from files, or online from Kafka or a watched folder, and save it.")
final class TrainCommand implements Callable<Integer> {

    @Option(
            names = "--config",
            paramLabel = "FILE",
            description =
                    "A YAML file with any of these options, by their names without the hyphens in front. Flags overrule it.")
    private @Nullable String config;

    @Mixin
    private SettingFlags flags = new SettingFlags(AllSettings.LIST);

    @Mixin
    private Terminal terminal = new Terminal();

    @Override
    public Integer call() throws Exception {
        long start = System.nanoTime();
        Spec given = flags.over(config == null ? Spec.EMPTY : SpecFile.read(config));
        Secrets.requireNoneIn(given.without(List.of(KAFKA_PROPERTY, FLINK_SETTING)).texts().values().stream()
                .flatMap(String::lines)
                .toArray(String[]::new));
        Stream.of(DATA, OUTPUT)
                .forEach(needed -> Require.that(given.has(needed), needed + " is missing. See: flink-ps train --help"));
        Report report = new Report(given.is(JSON));
        TrainingRun run = new TrainingRun(given, report, terminal);
        try {
            Recipe recipe = run.settle();
            Optional<String> testPath = given.find(TEST);
            ExampleFiles test = testPath.isEmpty() ? null : recipe.data().openWhole(testPath.get(), recipe.format());
            if (test != null) {
                FileEvents.verify(test, recipe.spec());
            }
            if (run.complete(recipe)) {
                describe(recipe, test, report, run);
            }
        } catch (IOException | RuntimeException e) {
            run.failUnlessRecovering(e);
            return 0;
        }
        if (given.has(RECORD) && Traces.isFull(given.get(RECORD))) {
            terminal.warn(given.get(RECORD) + " has reached --record-limit, and lacks the rest of the run.");
        }
        report.put("seconds", (System.nanoTime() - start) / 1e9).print(terminal.out());
        return 0;
    }

    private void describe(Recipe recipe, @Nullable ExampleFiles plainTest, Report report, TrainingRun run)
            throws IOException {
        Spec spec = recipe.spec();
        FeatureTables.tidy(spec);
        Spec saved = Spec.ofModel(Models.open(spec.get(OUTPUT)).properties());
        ExampleFiles test = plainTest == null || !saved.has(FEATURES)
                ? plainTest
                : FileEvents.rolledForward(
                        plainTest, saved, spec.get(OUTPUT) + "/" + Features.savedAs(saved), terminal::warn);
        ExampleFiles files = recipe.files();
        ModelSummary summary = new ModelSummary(Models.open(spec.get(OUTPUT)), new ModelShape(spec), report);
        summary.describeTraining(files != null && recipe.data().skipsBadLines());
        summary.reviewLoss(terminal::warn);
        if (files != null) {
            files.reviewLabels(summary.model().progress().metrics(), terminal::warn);
        }
        if (test != null && spec.get(MODEL).retrieves()) {
            summary.testRanking(test, files, spec.get(TOP));
        } else if (test != null) {
            run.addToPage(summary.test(test, spec.get(TEST), terminal::warn));
        }
    }
}
