package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.PublishSettings.FULL_EVERY;
import static dev.flinkps.ml.settings.PublishSettings.HALF_PRECISION;
import static dev.flinkps.ml.settings.PublishSettings.KEEP;
import static dev.flinkps.ml.settings.PublishSettings.KEEP_FOR;
import static dev.flinkps.ml.settings.PublishSettings.NO_GATE;
import static dev.flinkps.ml.settings.PublishSettings.PUBLISH;
import static dev.flinkps.ml.settings.PublishSettings.PUBLISH_EVERY;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.Training;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.settings.PublishSettings;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.Publishing;
import dev.flinkps.publish.VersionInfo;
import dev.flinkps.table.ParameterTable;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.flink.util.TimeUtils;

/** Where and when a job publishes versions. */
public final class Versioning {
    private static final Pattern COUNT = Pattern.compile("(?i)([0-9]{1,9}) ?(round|epoch)s?");
    private static final int FULL_IN_A_TOPIC = 100;

    private Versioning() {}

    static boolean isGated(Spec spec) {
        return spec.has(PUBLISH) && !spec.is(NO_GATE);
    }

    /** The directory among the destinations, unless no gate guards it. */
    public static List<String> gatedFolders(Spec spec) {
        return isGated(spec) ? folders(spec) : List.of();
    }

    private static List<String> folders(Spec spec) {
        return spec.get(PUBLISH).stream()
                .filter(place -> !KafkaTopic.isNamedBy(place))
                .toList();
    }

    /** The newest version that is no rollback. */
    public static Optional<VersionInfo> newestOfAJob(String folder) throws IOException {
        return Models.history(folder).stream()
                .filter(version -> version.rollbackOf() == 0)
                .reduce((older, newer) -> newer);
    }

    static void check(Spec spec, Consumer<String> warnings) {
        List<String> places = spec.get(PUBLISH);
        Require.that(
                !places.isEmpty()
                        || spec.only(PublishSettings.ALL)
                                .without(List.of(KEEP, KEEP_FOR))
                                .isEmpty(),
                "`publish-every`, `full-every`, `half-precision` and the gate's options need `publish`.");
        Require.that(
                folders(spec).size() <= 1 && places.size() - folders(spec).size() <= 1,
                "`publish` takes one topic and one directory at most.");
        for (String place : places) {
            Places.requireOutside(PUBLISH, place, DATA, spec);
            Places.requireWritable(PUBLISH.toString(), place);
        }
        for (String folder : folders(spec)) {
            try {
                if (Models.isRolledBack(folder)) {
                    warnings.accept(
                            folder + " is rolled back, so all versions are held back until its hold is released.");
                }
            } catch (IOException | BadInputException e) {
                // Adding the destination refuses a folder that cannot be used.
            }
        }
    }

    static Publishing schedule(Spec spec, boolean stream) {
        boolean toTopic = folders(spec).size() < spec.get(PUBLISH).size();
        try {
            Publishing when = parse(spec.find(PUBLISH_EVERY).orElse(stream ? "10s" : "1epoch"));
            when = spec.is(HALF_PRECISION) ? when.withHalfPrecision(embeddingTablesOf(spec)) : when;
            return spec.has(FULL_EVERY) || toTopic
                    ? when.withFullEvery(spec.find(FULL_EVERY).orElse(FULL_IN_A_TOPIC))
                    : when;
        } catch (IllegalArgumentException e) {
            throw new BadInputException("Cannot publish like that: " + e.getMessage(), e);
        }
    }

    /** The other tables are small, or hold counts and moments, which need all their digits. */
    private static Set<String> embeddingTablesOf(Spec spec) {
        Require.that(spec.get(MODEL).hasRank(), "`half-precision` is for models with factors or embeddings.");
        return Predictor.of(spec).tables().stream()
                .map(ParameterTable::name)
                .filter(name -> name.matches("weights.*|users|items"))
                .collect(Collectors.toSet());
    }

    private static Publishing parse(String text) {
        Matcher count = COUNT.matcher(text);
        if (!count.matches()) {
            Require.that(
                    !text.matches("[0-9]+"),
                    "`publish-every` needs a unit, as in " + text + "rounds, " + text + "epochs or " + text + "s.");
            return Publishing.every(TimeUtils.parseDuration(text));
        }
        int number = Integer.parseInt(count.group(1));
        return count.group(2).equalsIgnoreCase("round")
                ? Publishing.everyRounds(number)
                : Publishing.everyEpochs(number);
    }

    static void addDestinations(Training<?> training, Spec spec) throws IOException, InterruptedException {
        for (String place : spec.get(PUBLISH)) {
            if (KafkaTopic.isNamedBy(place)) {
                training.versions().toKafka(Places.topic(spec, place));
            } else {
                training.versions().toDirectory(place, spec.get(KEEP), spec.get(KEEP_FOR));
            }
        }
    }
}
