package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.learn.ModelSettings.DAMPING;
import static dev.flinkps.ml.learn.ModelSettings.FACTOR_LR;
import static dev.flinkps.ml.learn.ModelSettings.FACTOR_STEP;
import static dev.flinkps.ml.learn.ModelSettings.LR;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.OPTIMIZER;
import static dev.flinkps.ml.learn.ModelSettings.RANK;
import static dev.flinkps.ml.learn.ModelSettings.SCALE;
import static dev.flinkps.ml.learn.ModelSettings.UPDATE_FUNCTION;
import static dev.flinkps.ml.learn.ScheduleSettings.BATCH_SIZE;
import static dev.flinkps.ml.learn.ScheduleSettings.CONSISTENCY;
import static dev.flinkps.ml.learn.ScheduleSettings.EPOCHS;
import static dev.flinkps.ml.learn.ScheduleSettings.FIRST_BATCH_SIZE;
import static dev.flinkps.ml.learn.ScheduleSettings.PATIENCE;
import static dev.flinkps.ml.learn.ScheduleSettings.SHUFFLE;
import static dev.flinkps.ml.learn.ScheduleSettings.STRATEGY;
import static dev.flinkps.ml.settings.InputSettings.WARM_START;
import static dev.flinkps.ml.settings.InputSettings.WARM_START_VERSION;
import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.settling.Origin;
import dev.flinkps.ml.learn.ScheduleSettings;
import dev.flinkps.ml.settings.AllSettings;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/** Finds what a run goes on from, and fills the settings that are not given from there. */
final class Inheritance {
    /** What was chosen to suit a setting, and so goes when that setting changes. */
    private static final Map<Setting<?>, List<Setting<?>>> CHOSEN_FOR = Map.of(
            OPTIMIZER, List.of(LR, FACTOR_LR, DAMPING, UPDATE_FUNCTION),
            UPDATE_FUNCTION, List.of(LR, FACTOR_LR, DAMPING, OPTIMIZER),
            STRATEGY, List.of(LR, FACTOR_LR, DAMPING, EPOCHS, SHUFFLE, BATCH_SIZE, FIRST_BATCH_SIZE, CONSISTENCY),
            BATCH_SIZE, List.of(FIRST_BATCH_SIZE, FACTOR_STEP),
            DAMPING, List.of(FACTOR_LR));

    private Inheritance() {}

    /** Fixes the version of a warm start, since a running job may publish more. */
    static Spec withWarmStartVersion(Spec given) throws IOException {
        Require.that(
                !given.has(WARM_START_VERSION) || given.has(WARM_START), "`warm-start-version` needs `warm-start`.");
        if (!given.has(WARM_START)) {
            return given;
        }
        String location = given.get(WARM_START);
        Require.that(
                !KafkaTopic.isNamedBy(location), "`warm-start` takes a directory, and " + location + " is a topic.");
        OptionalLong served = given.has(WARM_START_VERSION) || Models.exists(location)
                ? OptionalLong.empty()
                : Models.servedVersion(location);
        return served.isPresent() ? given.with(WARM_START_VERSION, served.getAsLong()) : given;
    }

    /** A checkpoint counts before a warm start, whose model a restored job no longer needs. */
    static Origin originOf(Spec given, Optional<Map<String, String>> checkpoint) throws IOException {
        Optional<Spec> model = given.has(WARM_START) ? modelOf(given).map(Spec::ofModel) : Optional.empty();
        if (checkpoint.isPresent()) {
            Spec shape = model.orElse(Spec.EMPTY).only(List.of(CLASSES, RANK, SCALE));
            return new Origin(
                    Origin.Kind.CHECKPOINT, Spec.ofCheckpoint(checkpoint.get()).over(shape));
        }
        if (model.isEmpty() && given.has(WARM_START)) {
            List<Long> published = Models.versions(given.get(WARM_START));
            throw new BadInputException(
                    given.get(WARM_START)
                            + given.find(WARM_START_VERSION)
                                    .map(number -> " has no version " + number + ", only " + published + ".")
                                    .orElse(
                                            published.isEmpty()
                                                    ? " is not a model: it has no manifest.json, and no published versions."
                                                    : " has no version that passed its gate. Name one with `warm-start-version`."));
        }
        return model.map(spec -> new Origin(Origin.Kind.MODEL, spec)).orElse(Origin.NOTHING);
    }

    static Optional<Map<String, String>> modelOf(Spec given) throws IOException {
        String location = given.get(WARM_START);
        if (!given.has(WARM_START_VERSION)) {
            return Models.exists(location) ? Optional.of(Models.open(location).properties()) : Optional.empty();
        }
        long number = given.get(WARM_START_VERSION);
        return Models.versions(location).contains(number)
                ? Optional.of(Models.versionProperties(location, number))
                : Optional.empty();
    }

    /** The columns are left to {@link FormatChoice}. */
    static Spec applyTo(Spec given, Origin origin, boolean stream) {
        Spec earlier = origin.spec();
        if (earlier.has(MODEL) && changes(MODEL, given, earlier)) {
            // A checkpoint refuses another model itself.
            Require.that(
                    origin.isRestore(),
                    "`warm-start` has a " + earlier.text(MODEL).orElse("") + " model, but `model` is "
                            + given.get(MODEL).id() + ".");
            return given;
        }
        List<Setting<?>> outdated = new ArrayList<>(ColumnSettings.ALL);
        CHOSEN_FOR.forEach((setting, chosen) ->
                outdated.addAll(earlier.has(MODEL) && changes(setting, given, earlier) ? chosen : List.of()));
        // Whoever gives a rate for a model with embeddings means theirs too, as in a new run.
        if (changes(LR, given, earlier) && earlier.get(MODEL).hasEmbeddings()) {
            outdated.add(FACTOR_LR);
        }
        if (!origin.isRestore()) {
            // With patience the epochs were only a limit, and the order of a single epoch was chosen for its files.
            outdated.addAll(earlier.has(PATIENCE) ? List.of(EPOCHS) : List.of());
            outdated.addAll(earlier.find(EPOCHS).orElse(1) == 1 && !earlier.is(SHUFFLE) ? List.of(SHUFFLE) : List.of());
            outdated.addAll(stream ? AllSettings.with(Setting.Trait.FOR_FILES) : List.of());
            outdated.addAll(stream && earlier.get(STRATEGY) != ScheduleSettings.Strategy.PS ? List.of(LR) : List.of());
        }
        Setting.Trait kept = origin.isRestore() ? Setting.Trait.KEPT_BY_RESTORE : Setting.Trait.KEPT_BY_WARM_START;
        return given.over(earlier.only(AllSettings.with(kept)).without(outdated));
    }

    private static boolean changes(Setting<?> setting, Spec given, Spec earlier) {
        return given.has(setting) && !given.text(setting).equals(earlier.text(setting));
    }
}
