package dev.flinkps.cli.internal.train;

import static dev.flinkps.ml.learn.ScheduleSettings.NEGATIVE_RATE;
import static dev.flinkps.ml.settings.CommandSettings.FROM_SAVEPOINT;
import static dev.flinkps.ml.settings.CommandSettings.REPORT;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.InputSettings.FROM;
import static dev.flinkps.ml.settings.InputSettings.UNTIL_END;
import static dev.flinkps.ml.settings.InputSettings.WARM_START;
import static dev.flinkps.ml.settings.InputSettings.WARM_START_VERSION;
import static dev.flinkps.ml.settings.JoinSettings.ALL_CLICKS;
import static dev.flinkps.ml.settings.JoinSettings.LABELS;
import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static dev.flinkps.ml.settings.OutputSettings.OVERWRITE;
import static dev.flinkps.ml.settings.OutputSettings.RECORD;
import static dev.flinkps.ml.settings.ServerSettings.ADMIT_AFTER;
import static dev.flinkps.ml.settings.ServerSettings.EVICT_AFTER;
import static dev.flinkps.ml.settings.ServerSettings.SERVERS;
import static dev.flinkps.ml.settings.ServerSettings.WORKERS;
import static dev.flinkps.ml.spec.ColumnSettings.MISSING;
import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.cli.internal.resume.Checkpoints;
import dev.flinkps.cli.internal.terminal.Flags;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.internal.job.ArrivingRecords;
import dev.flinkps.ml.internal.job.Recipe;
import dev.flinkps.ml.learn.ModelSettings;
import dev.flinkps.ml.learn.ScheduleSettings;
import dev.flinkps.ml.settings.AllSettings;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.settings.JoinSettings;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;

/** What a resumed run must share with the one that took the checkpoint, by the flags that a refusal names. */
final class RunIdentity {
    private static final String NOT_GIVEN = "not given";
    private static final List<Setting<?>> ORIGINS = List.of(WARM_START, WARM_START_VERSION, FROM);
    private static final List<Setting<?>> LEARNING = Stream.of(
                    ModelSettings.ALL, ScheduleSettings.ALL, List.<Setting<?>>of(ADMIT_AFTER, EVICT_AFTER))
            .flatMap(List::stream)
            .toList();

    private RunIdentity() {}

    /** Two commands are the same if they differ only in how the job runs and where it publishes. */
    static Checkpoints.Stream ofStream(Spec given) {
        List<Setting<?>> learned = Stream.of(
                        DataFiles.SETTINGS,
                        JoinSettings.ALL,
                        LEARNING,
                        ORIGINS,
                        List.<Setting<?>>of(OVERWRITE, FROM_SAVEPOINT, UNTIL_END, RECORD))
                .flatMap(List::stream)
                .toList();
        Map<String, String> origins = new TreeMap<>();
        ORIGINS.forEach(setting ->
                origins.put(Flags.of(setting.name()), given.text(setting).orElse(NOT_GIVEN)));
        return new Checkpoints.Stream(
                given.get(OUTPUT),
                given.is(OVERWRITE),
                UUID.nameUUIDFromBytes(given.only(learned).texts().toString().getBytes(UTF_8))
                        .toString(),
                origins);
    }

    static Map<String, String> of(Recipe recipe) throws IOException {
        Spec spec = recipe.stored().over(recipe.spec());
        List<Setting<?>> fixed = new ArrayList<>(AllSettings.with(Setting.Trait.FIXED));
        if (spec.has(RECORD)) {
            // A trace describes one job, so nothing about it may change.
            fixed.addAll(LEARNING);
            fixed.addAll(List.of(WORKERS, SERVERS));
        }
        Map<String, String> identity = new TreeMap<>();
        fixed.forEach(setting -> identity.put(Flags.of(setting.name()), textOf(setting, spec)));
        identity.put(
                "--record",
                spec.find(RECORD)
                        .map(trace -> trace.toAbsolutePath().normalize().toString())
                        .orElse(NOT_GIVEN));
        identity.put("--labels", spec.has(LABELS) ? ofSource(spec.get(LABELS), spec) : NOT_GIVEN);
        for (String head : spec.find(JoinSettings.FEEDS).orElse(Map.of()).keySet()) {
            Spec feed = Feeds.ofHead(spec, head);
            identity.put(
                    "the feed of head " + head,
                    ofSource(feed.get(LABELS), spec) + ", "
                            + feed.only(JoinSettings.ALL).only(fixed).texts());
        }
        ExampleFiles files = recipe.files();
        if (files != null) {
            identity.putAll(Map.of("--data", files.fingerprint(), "--report", spec.has(REPORT) ? "given" : NOT_GIVEN));
        } else {
            // Until there is a checkpoint to keep the schema, each start samples a stream anew.
            Spec columns = recipe.format()
                    .spec()
                    .without(List.of(SCHEMA, MISSING, ColumnSettings.HEADS))
                    .without(ColumnSettings.SIDES)
                    .without(ColumnSettings.CHANGEABLE);
            // A resume may add features and drop them, and has their step and their histories from its checkpoint.
            columns = columns.without(List.of(
                    ColumnSettings.FEATURES,
                    ColumnSettings.STEP,
                    ColumnSettings.FEATURES_TIME,
                    ColumnSettings.FEATURES_ID));
            identity.put("--data", ofSource(spec.get(DATA), spec) + ", read as " + columns.texts());
        }
        return identity;
    }

    /** As {@code run.json} spells it. */
    private static String textOf(Setting<?> setting, Spec spec) {
        String text = spec.text(setting).or(setting::usualText).orElse(NOT_GIVEN);
        if (text.equals("false") || (setting.equals(NEGATIVE_RATE) && spec.get(NEGATIVE_RATE) == 1)) {
            return NOT_GIVEN;
        }
        return text.equals("true") && (setting.equals(UNTIL_END) || setting.equals(ALL_CLICKS)) ? "given" : text;
    }

    /** Brokers come and go, so a topic is known by its name. */
    private static String ofSource(String location, Spec spec) throws IOException {
        if (KafkaTopic.isNamedBy(location)) {
            return "topic " + KafkaTopic.parse(location).name();
        }
        return Locations.absolute(location)
                + (ArrivingRecords.end(spec)
                        ? ", "
                                + ExampleFiles.at(location, RecordFormat.libSvm())
                                        .fingerprint()
                        : "");
    }
}
