package dev.flinkps.cli.internal.progress;

import dev.flinkps.cli.internal.report.Plot;
import dev.flinkps.cli.internal.report.TestFindings;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The plots of a report that show overfitting and bias. One that has nothing to show is left out. The head's name is empty unless there are several. */
record QualityPlots(String head, ModelKind kind, JobView.Status status, Optional<TestFindings> test) {
    /** A band with fewer examples is noise. */
    private static final int FEWEST_IN_BAND = 30;

    String html() {
        return lossByEpoch() + rates() + calibration() + roc();
    }

    private List<Plot.Point> byEpoch(String metric) {
        return status.progress().recentEpochs().stream()
                .map(epoch -> new Plot.Point(
                        epoch.number() + 1,
                        epoch.metrics().mean(head.isEmpty() ? metric : Learner.metricOf(head, metric))))
                .toList();
    }

    /** Only the saved model is tested, so its loss is a level line. */
    private String lossByEpoch() {
        List<Plot.Point> training = byEpoch(Learner.LOSS);
        if (training.size() < 2) {
            return "";
        }
        List<Plot.Point> tested = test.stream()
                .flatMap(found -> training.stream().map(point -> new Plot.Point(point.x(), found.loss())))
                .toList();
        return new Plot(
                        "Loss by epoch",
                        "epoch",
                        List.of(training, byEpoch(Learner.VALIDATION_LOSS), tested),
                        List.of("training", "validation", "test, of the saved model"))
                .html();
    }

    private String rates() {
        if (kind.hasManyClasses() || kind.retrieves()) {
            return "";
        }
        return new Plot(
                        kind.isRegression() ? "Predicted and actual mean" : "Predicted and actual rate",
                        "labelled examples",
                        List.of(
                                status.rates().stream()
                                        .map(window -> new Plot.Point((double) window.examples(), window.predicted()))
                                        .toList(),
                                status.rates().stream()
                                        .map(window -> new Plot.Point((double) window.examples(), window.actual()))
                                        .toList()),
                        List.of("predicted", "actual"))
                .html();
    }

    private String calibration() {
        List<Plot.Point> training = status.calibration().stream()
                .filter(band -> kind.hasLogLoss() && band.size() >= FEWEST_IN_BAND)
                .map(band -> new Plot.Point(band.predicted(), band.actual()))
                .toList();
        List<Plot.Point> tested = test.stream()
                .flatMap(found -> found.calibration().stream())
                .map(band -> new Plot.Point(band.predicted(), band.actual()))
                .toList();
        List<Plot.Point> ideal = Stream.concat(training.stream(), tested.stream())
                .map(Plot.Point::x)
                .sorted()
                .map(x -> new Plot.Point(x, x))
                .toList();
        return ideal.isEmpty()
                ? ""
                : new Plot(
                                "Calibration: the actual mean",
                                "predicted",
                                List.of(training, ideal, tested),
                                List.of("training", "ideal", "test"))
                        .html();
    }

    private String roc() {
        return test.map(TestFindings::roc)
                .filter(points -> !points.isEmpty())
                .map(points ->
                        new Plot("ROC of the test: positives found", "share of the negatives", List.of(points)).html())
                .orElse("");
    }
}
