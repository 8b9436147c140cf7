package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.learn.HeldOutJudge;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.publish.Gate;
import dev.flinkps.publish.Judge;
import dev.flinkps.publish.Publishing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** What a version of {@code train} must show before readers get it. */
final class GateOptions {
    /** Among the properties of checkpoints and versions, this says which gate the run had. The options follow under longer names. */
    static final String PROPERTY = "gate";

    private static final String DROP = "To go on with the default gate alone, pass --reset-gate.";

    /** Limits as the user types them: HIGH, LOW:HIGH or LOW: alone. */
    record Range(double least, double most) {
        static Range parse(String text) {
            String[] ends = text.split(":", -1);
            try {
                Range range = new Range(
                        ends.length == 1 || ends[0].isBlank() ? Double.NEGATIVE_INFINITY : Double.parseDouble(ends[0]),
                        ends.length == 2 && ends[1].isBlank()
                                ? Double.POSITIVE_INFINITY
                                : Double.parseDouble(ends[ends.length - 1]));
                if (ends.length <= 2
                        && range.least <= range.most
                        && !text.strip().equals(":")) {
                    return range;
                }
            } catch (NumberFormatException e) {
                throw refusal(text);
            }
            throw refusal(text);
        }

        String text() {
            return (Double.isInfinite(least) ? "" : least) + ":"
                    + (Double.isInfinite(most) && Double.isFinite(least) ? "" : most);
        }

        private static CommandLine.TypeConversionException refusal(String text) {
            return new CommandLine.TypeConversionException(
                    "'" + text
                            + "' is no range. Give an upper limit such as 0.7, both limits in rising order such as 0.1:0.7, or a lower one such as 0.1: alone.");
        }
    }

    static final class ToRange implements CommandLine.ITypeConverter<Range> {
        @Override
        public Range convert(String text) {
            return Range.parse(text);
        }
    }

    @Option(
            names = "--gate",
            paramLabel = "[LOW:]HIGH",
            converter = ToRange.class,
            description =
                    "Hold back a version whose progressive loss, since the version before, is outside these limits.")
    private @Nullable Range trainingLoss;

    @Option(
            names = "--gate-data",
            paramLabel = "PATH",
            description =
                    "Labelled examples that are not learned, up to 128 MiB in memory. Hold back a version whose loss on them is too far above the best so far.")
    private @Nullable String path;

    @Option(
            names = "--gate-tolerance",
            paramLabel = "SHARE",
            description = "How far above the best that loss may be (default: 0.05, which is 5%%).")
    private @Nullable Double tolerance;

    @Option(
            names = "--gate-loss",
            paramLabel = "[LOW:]HIGH",
            converter = ToRange.class,
            description = "Fixed limits for the loss on --gate-data, which also hold for the first version.")
    private @Nullable Range loss;

    @Option(
            names = "--gate-score",
            paramLabel = "[LOW:]HIGH",
            converter = ToRange.class,
            description = "Limits for the mean score on --gate-data, such as 0.02:0.05 around the usual click rate.")
    private @Nullable Range score;

    @Option(
            names = "--no-gate",
            description =
                    "Publish every version, and save the model, whatever the labels and the loss are. This holds for one start.")
    private boolean none;

    @Option(
            names = "--reset-gate",
            description = "Drop the gate's options that an earlier start had. Otherwise they are kept.")
    private boolean reset;

    @Option(
            names = "--accept-version",
            paramLabel = "N",
            description =
                    "When a stream goes on: the change in the labels for which version N was held back is real, so take them as usual from now on.")
    private @Nullable Long accepted;

    private boolean dataIsKept;
    /** The options of an earlier start, which --no-gate does not apply but hands on to the next. */
    private final Map<String, String> suspended = new TreeMap<>();

    boolean isOn() {
        return !none;
    }

    boolean isGiven() {
        return hasOwnRules() || none || reset || accepted != null;
    }

    private boolean hasOwnRules() {
        return trainingLoss != null || path != null || tolerance != null || loss != null || score != null;
    }

    boolean keepsEarlier() {
        return !reset;
    }

    /** Takes each option that is not given now from the properties of an earlier start. Returns those that it took. */
    String keep(Map<String, String> earlier) {
        Map<String, String> given = properties();
        Map<String, String> kept = new TreeMap<>(earlier);
        kept.keySet().removeIf(name -> !name.startsWith(PROPERTY + ".") || given.containsKey(name));
        if (none) {
            suspended.putAll(kept);
            return "";
        }
        StringJoiner words = new StringJoiner(" ");
        kept.forEach((name, value) -> {
            switch (name) {
                case "gate.training-loss" -> trainingLoss = Range.parse(value);
                case "gate.data" -> path = value;
                case "gate.tolerance" -> tolerance = Double.valueOf(value);
                case "gate.loss" -> loss = Range.parse(value);
                case "gate.score" -> score = Range.parse(value);
                default ->
                    throw new BadInputException("An earlier start had the unknown setting " + name + ". " + DROP);
            }
            words.add("--" + name.replace(".training-loss", "").replace('.', '-') + " " + value);
        });
        dataIsKept |= kept.containsKey("gate.data");
        return words.toString();
    }

    Map<String, String> properties() {
        Map<String, String> properties = new TreeMap<>(Map.of(PROPERTY, none ? "none" : "labels"));
        properties.putAll(suspended);
        Optional.ofNullable(trainingLoss).ifPresent(range -> properties.put("gate.training-loss", range.text()));
        Optional.ofNullable(path)
                .ifPresent(data -> properties.put(
                        "gate.data",
                        data.contains("://")
                                ? data
                                : Path.of(data).toAbsolutePath().toString()));
        Optional.ofNullable(tolerance).ifPresent(share -> properties.put("gate.tolerance", share.toString()));
        Optional.ofNullable(loss).ifPresent(range -> properties.put("gate.loss", range.text()));
        Optional.ofNullable(score).ifPresent(range -> properties.put("gate.score", range.text()));
        return properties;
    }

    /** For versions that were judged on data by a job which did not record where that is. */
    void requireData(String place) {
        Require.that(
                none || path != null,
                "The versions in " + place + " were judged on data. Give --gate-data again. " + DROP);
    }

    void check() {
        Require.that(!none || (!hasOwnRules() && accepted == null), "--no-gate goes with no other option of the gate.");
        Require.that(accepted == null || accepted >= 1, "--accept-version must be 1 or more, but is " + accepted + ".");
        Require.that(
                path != null || (tolerance == null && loss == null && score == null),
                "--gate-tolerance, --gate-loss and --gate-score need --gate-data.");
        Require.that(
                tolerance == null || (tolerance >= 0 && tolerance <= 1),
                "--gate-tolerance must be from 0 to 1, such as 0.05 for 5%, but is " + tolerance + ".");
    }

    Publishing addTo(Publishing when, DataOptions data, RecordFormat format, LearningOptions learning) {
        if (none) {
            return when.withoutLabelGate();
        }
        Publishing watched = accepted == null ? when : when.withLabelGateAccepting(accepted);
        Publishing limited =
                trainingLoss == null ? watched : watched.withGate(Learner.LOSS, trainingLoss.least, trainingLoss.most);
        if (path == null) {
            return limited;
        }
        Require.that(
                score == null || learning.model.kind != ModelKind.SOFTMAX,
                "--gate-score does not apply to softmax, which predicts classes.");
        Gate gate = Gate.of(judge(path, data, format, learning));
        gate = tolerance == null ? gate : gate.withTolerance(tolerance);
        gate = loss == null ? gate : gate.withLimits(Judge.LOSS, loss.least, loss.most);
        gate = score == null ? gate : gate.withLimits(HeldOutJudge.MEAN_SCORE, score.least, score.most);
        return limited.withGate(gate);
    }

    /** It scores as readers do, who know the model only by its properties. */
    private Judge judge(String path, DataOptions data, RecordFormat format, LearningOptions learning) {
        StreamOptions.requireOutside("--gate-data", path, data.path);
        Map<String, String> properties = new TreeMap<>(learning.asOptions());
        properties.putAll(data.asOptions(format));
        try {
            return HeldOutJudge.of(Predictor.of(properties), data.openWhole(path, format));
        } catch (IOException | BadInputException e) {
            throw new BadInputException(
                    "--gate-data cannot be used: " + e.getMessage()
                            + (dataIsKept ? " It was kept from an earlier start. " + DROP : ""),
                    e);
        }
    }
}
