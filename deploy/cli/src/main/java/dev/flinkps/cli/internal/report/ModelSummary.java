package dev.flinkps.cli.internal.report;

import static dev.flinkps.ml.learn.ScheduleSettings.KEEP_LAST;
import static dev.flinkps.ml.learn.ScheduleSettings.PATIENCE;
import static java.util.Objects.requireNonNull;

import dev.flinkps.cli.internal.terminal.Report;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.internal.parser.DebeziumParser;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.learn.RankingEvaluation;
import dev.flinkps.ml.learn.ScoredBatch;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelView;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.longs.LongSets;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reports on a model that {@code train} has saved. */
public record ModelSummary(Model model, ModelShape shape, Report report) {
    /** Guessing costs ln 2, and a model of pure noise a little more. */
    private static final double WORSE_THAN_GUESSING = 0.75;

    /** Over fewer examples, the first steps decide the mean. */
    private static final int EXAMPLES_TO_JUDGE = 10_000;

    /** Adds the mean of a metric such as {@link Learner#LOSS}, and with several heads each one's own. */
    public static void putLoss(Report report, ModelShape shape, String prefix, Metrics metrics, String metric) {
        if (shape.heads().size() < 2) {
            putLoss(report, shape.kind(), prefix, metrics.mean(metric));
            return;
        }
        report.put(prefix + "_loss", metrics.mean(metric));
        shape.liveHeads()
                .forEach(head -> putLoss(
                        report.head(head.name()),
                        shape.kindOf(head),
                        prefix,
                        metrics.mean(Learner.metricOf(head.name(), metric))));
    }

    /** Adds a mean loss under the name of its kind, such as test_logloss or test_rmse. */
    private static void putLoss(Report report, ModelKind kind, String prefix, double loss) {
        report.put(
                prefix
                        + (kind.isRegression()
                                ? "_rmse"
                                : kind.hasHingeLoss()
                                        ? "_hinge_loss"
                                        : kind.hasLogLoss() ? "_logloss" : "_softmax_loss"),
                kind.isRegression() ? Math.sqrt(loss) : loss);
    }

    /** Release 0.1 counted validation examples with the others, and left only their loss to tell how many they were. */
    public static long learned(long examples, Metrics metrics) {
        return examples - Math.max(0, metrics.count(Learner.VALIDATION_LOSS) - metrics.count(Metrics.HELD_OUT));
    }

    public static long learned(Progress progress) {
        return learned(progress.examples(), progress.metrics());
    }

    /** The epoch that the model is of, if {@code --patience} has chosen one. */
    public static Optional<Epoch> bestEpoch(Model model) {
        Spec spec = Spec.ofModel(model.properties());
        return spec.has(PATIENCE) && !spec.is(KEEP_LAST) ? Learner.bestEpoch(model.progress()) : Optional.empty();
    }

    public void describeTraining(boolean countsBadLines) {
        Progress progress = model.progress();
        Metrics metrics = progress.metrics();
        report.put("examples", learned(progress))
                .put("epochs", progress.epochs())
                .put("rows", model.tables().stream().mapToLong(model::rows).sum())
                .put("model_sha256", model.sha256())
                .put("bytes_moved", (long) metrics.sum(Metrics.BYTES_MOVED));
        if (shape.heads().size() > 1) {
            shape.liveHeads()
                    .forEach(head -> report.head(head.name())
                            .put(
                                    "examples",
                                    metrics.count(Learner.metricOf(head.name(), Learner.LOSS))
                                            + metrics.count(Learner.metricOf(head.name(), Learner.OUTLIERS))));
        }
        putLoss(report, shape, "progressive", metrics, Learner.LOSS);
        report.put("progressive_accuracy", metrics.mean(Learner.ACCURACY));
        Optional<Epoch> best = bestEpoch(model);
        best.ifPresent(epoch -> report.put("best_epoch", epoch.number() + 1));
        best.or(() -> progress.recentEpochs().stream().reduce((earlier, later) -> later))
                .ifPresent(kept -> {
                    putLoss(report, shape, "validation", kept.metrics(), Learner.VALIDATION_LOSS);
                    report.put("validation_accuracy", kept.metrics().mean(Learner.VALIDATION_ACCURACY));
                });
        if (metrics.count(Learner.OUTLIERS) > 0) {
            report.put("outliers", metrics.count(Learner.OUTLIERS));
        }
        DebeziumParser.COUNTS.stream()
                .filter(name -> metrics.count(name) > 0)
                .forEach(name -> report.put(name, metrics.count(name) / Math.max(1, progress.epochs())));
        if (countsBadLines) {
            report.put("bad_lines", metrics.count(ExampleFiles.BAD_LINES) / progress.epochs());
        }
    }

    /** Steps that overshoot leave the weights finite, so nothing else has stopped them. */
    public void reviewLoss(Consumer<String> warnings) {
        Metrics last = model.progress().recentEpochs().stream()
                .map(Epoch::metrics)
                .filter(metrics -> metrics.count(Learner.LOSS) > 0)
                .reduce((earlier, later) -> later)
                .orElse(model.progress().metrics());
        if (shape.heads().size() < 2) {
            reviewLoss(shape.kind(), last, Learner.LOSS, warnings);
            return;
        }
        for (HeadSpec head : shape.liveHeads()) {
            String metric = Learner.metricOf(head.name(), Learner.LOSS);
            Consumer<String> ofHead = warning -> warnings.accept("Head " + head.name() + ": " + warning);
            reviewLoss(shape.kindOf(head), last, metric, ofHead);
            if (model.progress().metrics().count(metric) == 0) {
                ofHead.accept("It has learned no label in this run.");
            }
        }
    }

    private static void reviewLoss(ModelKind kind, Metrics last, String metric, Consumer<String> warnings) {
        if (kind.predictsClicks()
                && last.count(metric) >= EXAMPLES_TO_JUDGE
                && last.mean(metric) > WORSE_THAN_GUESSING) {
            warnings.accept(String.format(
                    Locale.ROOT,
                    "The last epoch's log loss is %.2f, which is worse than guessing. Lower --lr, or --batch-size times --workers.",
                    last.mean(metric)));
        }
    }

    /** By their names in a result. The model's own start with the prefix. */
    public static Map<String, Object> figuresOf(RankingEvaluation.Result result, String prefix, int top) {
        Map<String, Object> figures = new LinkedHashMap<>(Map.of(prefix + "users", result.users()));
        if (result.users() > 0) {
            figures.put(prefix + "recall_at_" + top, result.recall());
            figures.put(prefix + "ndcg_at_" + top, result.ndcg());
            figures.put("popular_recall_at_" + top, result.popularRecall());
            figures.put("popular_ndcg_at_" + top, result.popularNdcg());
        }
        return figures;
    }

    /** Two towers rank all items but those that a user had in the training files, which a stream does not have. */
    public void testRanking(ExampleFiles test, @Nullable ExampleFiles training, int top) throws IOException {
        RankingEvaluation ranking = new RankingEvaluation(Predictor.of(model.properties()), model.fittingView());
        long badLines = test.forEach(ranking::addTest);
        if (training != null) {
            training.forEach(ranking::addTraining);
        }
        figuresOf(ranking.at(top), "test_", top).forEach(report::put);
        if (badLines > 0) {
            report.put("test_bad_lines", badLines);
        }
    }

    /** By the name of each of several heads that the test has labels for, or under the empty name. */
    public Map<String, TestFindings> test(ExampleFiles test, String path, Consumer<String> warnings)
            throws IOException {
        Predictor predictor = Predictor.of(model.properties());
        // Only the rows that the test reads are loaded, so the model may be larger than the heap.
        Map<String, LongSet> used = new HashMap<>();
        test.mapBatches(
                batch -> batch,
                batch -> predictor.request(
                        batch,
                        (table, keys) -> used.computeIfAbsent(table.name(), unused -> new LongOpenHashSet())
                                .addAll(LongArrayList.wrap(keys))));
        ModelView rows = model.view(
                (table, key) -> used.getOrDefault(table, LongSets.EMPTY_SET).contains(key));
        Map<String, Scores> scores = new LinkedHashMap<>();
        predictor
                .byHead()
                .forEach(head ->
                        scores.put(predictor.hasSeveralHeads() ? head.heads().get(0) : "", new Scores(head.kind())));
        UnknownValues unknown = new UnknownValues(predictor, rows, Spec.ofModel(model.properties()));
        long badLines = test.mapBatches(batch -> Map.entry(batch, predictor.judge(batch, rows)), judged -> {
            judged.getKey().forEach(unknown::add);
            scores.forEach((head, own) -> {
                ScoredBatch batch =
                        head.isEmpty() ? judged.getValue() : judged.getValue().head(head);
                IntStream.range(0, batch.size())
                        .filter(at -> !Float.isNaN(batch.label(at)))
                        .forEach(at -> own.add(batch, at, 1));
            });
        });
        unknown.report(path, warnings);
        Map<String, TestFindings> findings = new LinkedHashMap<>();
        scores.forEach((head, own) -> {
            int[] all = own.inOrder();
            if (all.length == 0) {
                warnings.accept(path + " has no label for head " + head + ".");
            } else {
                findings.put(head, describeTest(own, all, head.isEmpty() ? report : report.head(head), unknown));
            }
        });
        if (badLines > 0) {
            report.put("test_bad_lines", badLines);
        }
        return findings;
    }

    private static TestFindings describeTest(Scores scores, int[] all, Report into, UnknownValues unknown) {
        Map<String, Double> figures = scores.figures(all);
        Stream.of("logloss", "rmse", "hinge_loss", "auc", "accuracy")
                .filter(figures::containsKey)
                .forEach(name -> into.put("test_" + name, requireNonNull(figures.get(name))));
        double first = figures.values().iterator().next();
        return new TestFindings(
                figures.containsKey("rmse") ? first * first : first,
                scores.roc(all),
                scores.calibration(all),
                unknown.shares());
    }
}
