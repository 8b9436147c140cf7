package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.PublishSettings.ACCEPT_VERSION;
import static dev.flinkps.ml.settings.PublishSettings.GATE;
import static dev.flinkps.ml.settings.PublishSettings.GATE_DATA;
import static dev.flinkps.ml.settings.PublishSettings.GATE_LOSS;
import static dev.flinkps.ml.settings.PublishSettings.GATE_SCORE;
import static dev.flinkps.ml.settings.PublishSettings.GATE_TOLERANCE;
import static dev.flinkps.ml.settings.PublishSettings.NO_GATE;
import static dev.flinkps.ml.settings.PublishSettings.PUBLISH;
import static dev.flinkps.ml.settings.PublishSettings.RESET_GATE;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.settling.Origin;
import dev.flinkps.ml.learn.HeldOutJudge;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.settings.AllSettings;
import dev.flinkps.ml.settings.PublishSettings;
import dev.flinkps.ml.settings.Range;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.Gate;
import dev.flinkps.publish.Judge;
import dev.flinkps.publish.Publishing;
import dev.flinkps.publish.VersionInfo;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** What a version must show before readers get it. */
final class GateRules {
    private static final String DROP = "To go on with the default gate alone, pass `reset-gate`.";

    private GateRules() {}

    /**
     * Takes over the rules that the checkpoint or the destinations' newest versions have, unless they are given or dropped. A start without
     * a gate does not apply them, but hands them on to the next.
     */
    static Spec withEarlier(Spec given, Origin origin, Consumer<String> decisions) throws InterruptedException {
        Require.that(
                !given.is(NO_GATE) || (given.only(PublishSettings.GATE_RULES).isEmpty() && !given.has(ACCEPT_VERSION)),
                "`no-gate` goes with no other option of the gate.");
        Spec earlier = origin.isRestore() ? origin.spec() : Spec.EMPTY;
        List<String> judgedOnUnknownData = new ArrayList<>();
        for (String place : given.is(RESET_GATE) ? List.<String>of() : given.get(PUBLISH)) {
            Newest newest = KafkaTopic.isNamedBy(place) ? Newest.in(Places.topic(given, place)) : Newest.in(place);
            earlier = earlier.over(Spec.ofModel(newest.properties));
            if (newest.judgedOnUnknownData) {
                judgedOnUnknownData.add(place);
            }
        }
        Spec kept = earlier.only(PublishSettings.GATE_RULES.stream()
                .filter(rule -> given.has(PUBLISH) && !given.is(RESET_GATE) && !given.has(rule))
                .toList());
        Spec spec = given.over(kept);
        if (!given.is(NO_GATE)) {
            if (!kept.isEmpty()) {
                decisions.accept(kept.texts().entrySet().stream()
                        .map(rule -> AllSettings.named(rule.getKey()).orElseThrow() + " " + rule.getValue())
                        .collect(Collectors.joining(
                                " ", "Keeping the gate of the earlier start: ", ". `reset-gate` drops it.")));
            }
            judgedOnUnknownData.forEach(place -> Require.that(
                    spec.has(GATE_DATA),
                    "The versions in " + place + " were judged on data. Give `gate-data` again. " + DROP));
        }
        Require.that(
                spec.has(GATE_DATA)
                        || spec.only(List.of(GATE_TOLERANCE, GATE_LOSS, GATE_SCORE))
                                .isEmpty(),
                "`gate-tolerance`, `gate-loss` and `gate-score` need `gate-data`.");
        return spec;
    }

    /** A destination's newest version that a job has published. One without a spec does not say where its gate's data was. */
    private record Newest(Map<String, String> properties, boolean judgedOnUnknownData) {
        static Newest in(KafkaTopic topic) throws InterruptedException {
            topic.createIfMissing();
            Map<String, String> properties = Models.newestProperties(topic);
            return new Newest(
                    properties,
                    !properties.isEmpty()
                            && !Spec.isAmong(properties)
                            && Models.newestVersion(topic)
                                    .filter(version -> !version.figures().isEmpty())
                                    .isPresent());
        }

        static Newest in(String folder) {
            try {
                Optional<VersionInfo> newest = Versioning.newestOfAJob(folder);
                if (newest.isPresent()) {
                    Map<String, String> properties =
                            Models.versionProperties(folder, newest.get().number());
                    return new Newest(properties, !newest.get().figures().isEmpty() && !Spec.isAmong(properties));
                }
            } catch (IOException | BadInputException e) {
                // Adding the destination refuses a folder that cannot be used, and the first version mends a damaged
                // one.
            }
            return new Newest(Map.of(), false);
        }
    }

    /** The given spec is what the user has said, without what is kept from an earlier start. */
    static Publishing addTo(Publishing when, DataFiles data, RecordFormat format, Spec given) {
        Spec spec = data.spec();
        if (spec.is(NO_GATE)) {
            return when.withoutLabelGate();
        }
        Publishing watched =
                spec.find(ACCEPT_VERSION).map(when::withLabelGateAccepting).orElse(when);
        Publishing limited = spec.find(GATE)
                .map(range -> watched.withGate(Learner.LOSS, range.least(), range.most()))
                .orElse(watched);
        if (!spec.has(GATE_DATA)) {
            return limited;
        }
        Require.that(
                !spec.has(GATE_SCORE) || !new ModelShape(spec).kind().hasManyClasses(),
                "`gate-score` does not apply to softmax, which predicts classes.");
        Require.that(
                new ModelShape(spec).heads().size() < 2
                        || spec.only(List.of(GATE_SCORE, GATE_LOSS)).isEmpty(),
                "`gate-score` and `gate-loss` are for a model with one head. With several, `gate-tolerance` guards each.");
        Places.requireOutside(GATE_DATA, spec.get(GATE_DATA), DATA, spec);
        try {
            // It scores as readers do, who know the model only by its spec.
            Gate gate = Gate.of(HeldOutJudge.of(
                            Predictor.of(spec),
                            FileEvents.beside(data.openWhole(spec.get(GATE_DATA), format), spec, null)))
                    .withTolerance(spec.get(GATE_TOLERANCE));
            return limited.withGate(limited(
                    limited(gate, Judge.LOSS, spec.find(GATE_LOSS)), HeldOutJudge.MEAN_SCORE, spec.find(GATE_SCORE)));
        } catch (IOException | BadInputException e) {
            throw new BadInputException(
                    "`gate-data` cannot be used: " + e.getMessage()
                            + (given.has(GATE_DATA) ? "" : " It was kept from an earlier start. " + DROP),
                    e);
        }
    }

    private static Gate limited(Gate gate, String figure, Optional<Range> limits) {
        return limits.map(range -> gate.withLimits(figure, range.least(), range.most()))
                .orElse(gate);
    }
}
