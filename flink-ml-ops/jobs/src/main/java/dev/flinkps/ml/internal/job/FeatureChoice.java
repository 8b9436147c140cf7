package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.JoinSettings.IDLE_AFTER;
import static dev.flinkps.ml.settings.JoinSettings.OUT_OF_ORDER;
import static dev.flinkps.ml.settings.JoinSettings.REMEMBER_IDS;
import static dev.flinkps.ml.settings.JoinSettings.TIME;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES_ID;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES_TIME;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.MULTI;
import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;
import static dev.flinkps.ml.spec.ColumnSettings.SEQUENCE;
import static dev.flinkps.ml.spec.ColumnSettings.SHARE;
import static dev.flinkps.ml.spec.ColumnSettings.STEP;

import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.settling.Origin;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.settings.InputSettings;
import dev.flinkps.ml.settings.JoinSettings;
import dev.flinkps.ml.spec.FeatureSpec;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.table.Keys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Settles the features from events. */
final class FeatureChoice {
    /** Gives a format its schema. */
    interface Sampler {
        RecordFormat withSchema(RecordFormat format, Consumer<String> warnings) throws IOException;
    }

    private FeatureChoice() {}

    /** Gives the features their time and their step, which the run that it goes on from may have. */
    static Spec settle(Spec given, Origin origin, Consumer<String> decisions) {
        Spec earlier = origin.spec();
        boolean hasFeatures = given.has(FEATURES) || earlier.has(FEATURES);
        Require.that(
                Feeds.areIn(given)
                        || given.only(JoinSettings.ALL)
                                .without(
                                        hasFeatures
                                                ? List.of(TIME, OUT_OF_ORDER, IDLE_AFTER, REMEMBER_IDS)
                                                : given.has(InputSettings.BACKFILL) || given.has(InputSettings.SEAMS)
                                                        ? List.of(TIME, OUT_OF_ORDER)
                                                        : List.of())
                                .isEmpty(),
                "`time`, `label-window` and the other options of a join need `labels`"
                        + (given.has(TIME) && !hasFeatures ? ", or for `time` `features` or `backfill`." : "."));
        if (!hasFeatures) {
            Require.that(!given.has(STEP), "`step` needs `features`.");
            return given;
        }
        Spec spec = earlier.find(FEATURES_TIME)
                .map(time -> given.withDefault(TIME, time))
                .orElse(given);
        Require.that(spec.has(TIME), "`features` need `time`, the column that says when each record happened.");
        spec = spec.with(FEATURES_TIME, spec.get(TIME)).withDefault(STEP, earlier.get(STEP));
        if (origin.isRestore()) {
            Require.that(
                    !earlier.has(STEP) || earlier.get(STEP).equals(spec.get(STEP)),
                    "`step` cannot change in a resume. Warm-start a new run for another.");
            // A run on files has the histories in its schema already.
            spec = ArrivingRecords.areIn(spec) || Feeds.areIn(spec)
                    ? spec
                    : earlier.only(List.of(SEQUENCE)).over(spec);
        }
        if (origin.kind() != Origin.Kind.NOTHING && given.has(FEATURES)) {
            tellChanges(earlier.find(FEATURES).orElse(List.of()), given.get(FEATURES), decisions);
        }
        return spec;
    }

    private static void tellChanges(List<FeatureSpec> before, List<FeatureSpec> now, Consumer<String> decisions) {
        List<String> names = now.stream().map(FeatureSpec::name).toList();
        before.stream()
                .filter(feature -> !names.contains(feature.name()))
                .forEach(feature -> decisions.accept("The feature \"" + feature.name() + "\" is dropped."));
        now.stream()
                .filter(feature -> !before.contains(feature))
                .forEach(feature ->
                        decisions.accept("The feature \"" + feature.name() + "\" is new, and starts empty."));
    }

    /** In a model that can, the last values of a column of names are a history with that column's embeddings. */
    static RecordFormat withSchema(RecordFormat given, ModelKind kind, Sampler sampler, Consumer<String> warnings)
            throws IOException {
        List<FeatureSpec> lists = given.unwrap().features().stream()
                .filter(feature ->
                        feature.length() > 0 && (!given.spec().has(SCHEMA) || given.fieldOf(feature.name()) < 0))
                .toList();
        if (lists.isEmpty() || !(kind.hasNet() || kind.retrieves())) {
            return sampler.withSchema(given, warnings);
        }
        RecordFormat plain = sampler.withSchema(given, unused -> {});
        List<String> histories = new ArrayList<>(given.unwrap().names(SEQUENCE));
        for (FeatureSpec feature : lists) {
            String name = Cells.normalized(feature.name());
            int owner = plain.fieldOf(feature.column().orElseThrow());
            boolean hasRole = Stream.of(SEQUENCE, SHARE, MULTI, IGNORE)
                    .flatMap(setting -> given.unwrap().names(setting).stream())
                    .anyMatch(listed -> nameIn(listed).equals(name));
            if (!hasRole
                    && owner >= 0
                    && (plain.fields().get(owner).hasNames()
                            || plain.fields().get(owner).kind().equals("words or numbers"))
                    && (!kind.retrieves() || plain.itemFields().contains(owner))) {
                histories.add(name + ":" + Cells.normalized(feature.column().orElseThrow()));
            }
            histories.replaceAll(pair -> nameIn(pair).equals(name) && pair.split(":", -1).length == 2
                    ? pair + ":" + feature.length()
                    : pair);
        }
        return sampler.withSchema(
                histories.isEmpty() ? given : given.with(SEQUENCE.name(), String.join(",", histories)), warnings);
    }

    private static String nameIn(String pair) {
        return Cells.normalized(pair.replaceFirst(":.*", ""));
    }

    /** Refuses features that cannot be computed. Those of a new run get an id from the text, so that they replace none of another model. */
    static RecordFormat checked(RecordFormat format, Spec spec, Origin origin, String ofRun) {
        if (!format.spec().has(FEATURES)) {
            return format;
        }
        new FeaturePlan(format.unwrap()).check(Feeds.areIn(spec));
        return origin.isRestore() && format.spec().has(FEATURES_ID)
                ? format
                : format.with(FEATURES_ID.name(), HexFormat.of().toHexDigits(Keys.of(ofRun)));
    }
}
