package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ScheduleSettings.STRATEGY;
import static dev.flinkps.ml.learn.ScheduleSettings.VALIDATION;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.InputSettings.SPLIT;
import static dev.flinkps.ml.settings.InputSettings.WARM_START;
import static dev.flinkps.ml.settings.InputSettings.WATCH;
import static dev.flinkps.ml.settings.JoinSettings.LABELS;
import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static dev.flinkps.ml.settings.OutputSettings.RECORD;
import static dev.flinkps.ml.settings.OutputSettings.RECORD_LIMIT;
import static dev.flinkps.ml.settings.PublishSettings.GATE_DATA;
import static dev.flinkps.ml.settings.ServerSettings.ADMIT_AFTER;
import static dev.flinkps.ml.settings.ServerSettings.EVICT_AFTER;
import static dev.flinkps.ml.settings.ServerSettings.WORKERS;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES_TIME;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.internal.input.FormatChoice;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.settling.FirstExamples;
import dev.flinkps.ml.internal.settling.Origin;
import dev.flinkps.ml.internal.settling.Settled;
import dev.flinkps.ml.internal.settling.Settling;
import dev.flinkps.ml.internal.settling.TrainingData;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.ScheduleSettings;
import dev.flinkps.ml.settings.AllSettings;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.settings.InputSettings;
import dev.flinkps.ml.settings.JoinSettings;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A spec that is settled, with the input that it was settled on. Flags, a file, a Java job and a Table all come through here, and so
 * train the same model.
 *
 * @param given what the user has said
 * @param files null for a stream
 * @param stream null for files
 */
public record Recipe(
        Spec given,
        Settled settled,
        RecordFormat format,
        @Nullable ExampleFiles files,
        @Nullable StreamInput stream,
        Origin origin,
        Notes notes) {
    private static final List<Setting<String>> LOCATIONS = List.of(
            DATA, LABELS, InputSettings.BACKFILL, JoinSettings.BACKFILL_LABELS, VALIDATION, GATE_DATA, WARM_START);

    /** Whether the spec's data is read once, as it arrives. */
    public static boolean isStream(Spec spec) {
        return ArrivingRecords.areIn(spec) || Feeds.areIn(spec);
    }

    /** The properties of a job's checkpoint. The first release stored none. */
    public static Map<String, String> propertiesIn(String checkpoint) throws IOException {
        return Models.checkpointProperties(checkpoint, "flink-ps").orElse(Map.of());
    }

    /** Finds what is wrong with the places that the job will use. */
    public static void check(Spec given, boolean stream, Duration checkpointInterval, Notes notes)
            throws IOException, InterruptedException {
        given.find(OUTPUT).ifPresent(output -> {
            Places.requireWritable(OUTPUT.toString(), output);
            if (stream) {
                Feeds.in(given).forEach(feed -> Places.requireOutside(OUTPUT, output, LABELS, feed));
                Places.requireOutside(OUTPUT, output, DATA, given);
            }
        });
        given.find(RECORD).ifPresent(trace -> Places.requireWritableFile(RECORD.toString(), trace));
        Require.that(given.has(RECORD) || !given.has(RECORD_LIMIT), "`record-limit` needs `record`.");
        JoinedFeeds.check(given);
        ArrivingRecords.check(given);
        Backfills.check(given);
        StreamOutputs.check(given, stream, checkpointInterval);
        Versioning.check(given, notes.warnings());
    }

    /**
     * Settles the columns, the rate, the batch sizes, the epochs and the hold-out.
     *
     * @param given with its workers and servers
     * @param own a stream in place of the spec's data, or null
     * @param checkpoint the properties of the checkpoint that the job is restored from, if it is
     */
    public static Recipe settle(
            Spec given, @Nullable StreamInput own, Optional<Map<String, String>> checkpoint, Notes notes)
            throws IOException, InterruptedException {
        boolean isStream = own != null || isStream(given);
        Spec spec = Inheritance.withWarmStartVersion(given);
        Origin origin = Inheritance.originOf(spec, checkpoint);
        spec = GateRules.withEarlier(Inheritance.applyTo(spec, origin, isStream), origin, notes.decisions())
                .withDefault(SPLIT, InputSettings.Split.BYTES);
        Require.that(
                spec.get(STRATEGY) == ScheduleSettings.Strategy.PS
                        || (spec.get(ADMIT_AFTER) == 1 && !spec.has(EVICT_AFTER)),
                "Training by join makes one update from all examples. It takes no `admit-after` or `evict-after`.");
        spec = isStream && origin.isRestore() ? ColumnChanges.merged(spec, origin.spec()) : spec;
        spec = FeatureChoice.settle(HeadChoice.settle(spec, origin, isStream), origin, notes.decisions());
        Require.that(
                own == null || !spec.has(FEATURES_TIME),
                "`features` need files, a topic or a bounded stream, since an unbounded stream of your own has no clock that they know.");
        // A stream that is resumed has the whole list by now, which may be empty.
        RecordFormat format = givenFormat(
                spec,
                isStream && origin.isRestore()
                        ? new Origin(origin.kind(), origin.spec().without(List.of(ColumnSettings.IGNORE)))
                        : origin,
                notes);
        return isStream
                ? ofStream(given, spec, format, own, origin, notes)
                : ofFiles(given, spec, format, origin, notes);
    }

    private static StreamInput inputOf(Spec spec) {
        return !Feeds.areIn(spec)
                ? new ArrivingRecords(spec)
                : spec.has(ColumnSettings.HEADS) ? new HeadFeeds(spec) : new JoinedFeeds(spec);
    }

    static RecordFormat givenFormat(Spec spec, Origin origin, Notes notes) throws IOException {
        ModelKind kind = spec.get(MODEL);
        boolean asksTopic = !spec.has(FORMAT)
                && !origin.spec().has(FORMAT)
                && !origin.isRestore()
                && !spec.has(ColumnSettings.COLUMNS)
                && !kind.takesRatings()
                && spec.find(DATA).filter(KafkaTopic::isNamedBy).isPresent();
        Optional<String> shown =
                asksTopic ? ExampleStream.formatOf(Places.topic(spec, spec.get(DATA))) : Optional.empty();
        FormatChoice choice =
                new FormatChoice(shown.map(name -> spec.with(FORMAT, name)).orElse(spec));
        Require.that(
                !spec.is(WATCH) || kind.recommends() || origin.spec().has(FORMAT) || choice.isKnown(spec.get(DATA)),
                "Give `format`: no file's name in " + spec.find(DATA).orElse("") + " shows it yet.");
        RecordFormat format = choice.forTraining(spec.find(DATA), kind, origin.spec(), notes.warnings());
        format = origin.settlesColumns() && kind.takesRatings() ? format.with("id-spelling", "any") : format;
        return new JoinedFeeds(spec).withoutTime(format).withoutFeatureValues();
    }

    private static Recipe ofStream(
            Spec given, Spec inherited, RecordFormat open, @Nullable StreamInput own, Origin origin, Notes notes)
            throws IOException {
        Require.that(
                !inherited.get(MODEL).hasManyClasses() || !open.classes().isEmpty(),
                "On a stream, softmax needs `classes`.");
        StreamInput unplanned = own != null ? own : inputOf(inherited);
        RecordFormat format = FeatureChoice.checked(
                origin.settlesColumns()
                        ? closed(FeatureChoice.withSchema(
                                open,
                                inherited.get(MODEL),
                                (as, warnings) -> Backfills.withSchema(inherited, unplanned, as, warnings),
                                notes.warnings()))
                        : ColumnChanges.applyTo(open, inherited, origin, notes),
                inherited,
                origin,
                UUID.randomUUID().toString());
        ColumnSummary.of(format).forEach(notes.decisions());
        Spec spec =
                Backfills.plan(BiasShift.addTo(inherited, format, origin, notes), format, origin, notes.decisions());
        StreamInput stream = own != null ? own : inputOf(spec);
        List<SparseExample> sample = origin.isRestore() ? List.of() : stream.firstExamples(format);
        LabelReview.review(null, sample, format, spec.get(MODEL), notes.warnings());
        Settled settled = Settling.settle(
                HeadChoice.withAmounts(ItemTables.withId(spec, "stream"), sample, origin, notes.decisions()),
                format,
                TrainingData.ofStream(sample),
                spec.get(WORKERS),
                origin,
                notes.decisions());
        return new Recipe(given, settled, format, null, stream, origin, notes);
    }

    /** A column that turns up in a stream may be anything, such as its label under another name. */
    private static RecordFormat closed(RecordFormat format) {
        return format.unwrap()
                .schema()
                .filter(Schema::isSampled)
                .map(schema -> format.with("schema", schema.closed().toJson()))
                .orElse(format);
    }

    private static Recipe ofFiles(Spec given, Spec inherited, RecordFormat open, Origin origin, Notes notes)
            throws IOException {
        DataFiles data = new DataFiles(inherited, notes.warnings());
        ExampleFiles listed = data.list(data.path(), open);
        RecordFormat format = origin.settlesColumns() && open.isTable()
                ? FeatureChoice.withSchema(
                        open,
                        inherited.get(MODEL),
                        (as, warnings) ->
                                listed.withFormat(as).withSchema(warnings).resolvedFormat(),
                        notes.warnings())
                : open;
        if (inherited.get(MODEL).hasManyClasses()
                && format.classes().isEmpty()
                && format.heads().isEmpty()) {
            format = listed.withFormat(format).formatWithClasses();
        }
        format = FeatureChoice.checked(
                format, inherited, origin, listed.withFormat(format).fingerprint());
        ExampleFiles checked = FileEvents.forTraining(
                data.checked(data.path(), listed.withFormat(format)),
                format.spec().over(inherited),
                notes.decisions());
        Spec spec = origin.isRestore() ? inherited : FileOrder.settle(inherited, given, checked, notes.decisions());
        ExampleFiles files = spec.get(SPLIT) == InputSettings.Split.EVENLY ? checked.sharedEvenly() : checked;
        ColumnSummary.of(format).forEach(notes.decisions());
        if (!origin.isRestore()) {
            LabelReview.review(files, List.of(), format, spec.get(MODEL), notes.warnings());
        }
        Settled settled = Settling.settle(
                ItemTables.withId(spec, spec.get(MODEL).recommends() ? files.fingerprint() : ""),
                format,
                new InFiles(files),
                spec.get(WORKERS),
                origin,
                notes.decisions());
        return new Recipe(given, settled, format, files, null, origin, notes);
    }

    private record InFiles(ExampleFiles files) implements TrainingData {
        /** Training reports the bad lines. The defaults must not depend on what it does with them. */
        @Override
        public FirstExamples first(boolean forTrial) throws IOException {
            return FirstExamples.of(files.skippingBadLines(), forTrial);
        }

        @Override
        public OptionalLong count(long enough) throws IOException {
            return OptionalLong.of(files.count(enough));
        }

        @Override
        public boolean isBounded() {
            return true;
        }
    }

    public boolean isRestore() {
        return origin.isRestore();
    }

    /** Whether it is restored with other columns, crosses or heads. */
    public boolean changesInputs() {
        return isRestore() && ColumnChanges.areIn(format.spec(), origin.spec());
    }

    boolean changesHeads() {
        return changesInputs()
                && !new ModelShape(spec())
                        .liveHeads().stream()
                                .map(HeadSpec::name)
                                .toList()
                                .equals(new ModelShape(origin.spec())
                                        .liveHeads().stream()
                                                .map(HeadSpec::name)
                                                .toList());
    }

    public Spec spec() {
        return settled.spec();
    }

    public DataFiles data() {
        return new DataFiles(spec(), notes.warnings());
    }

    /** What the job keeps with its checkpoints, its model and its versions. Its paths hold from any directory. */
    public Spec stored() throws IOException {
        Spec stored = (files == null ? spec() : files.resolvedFormat().spec().over(spec()))
                .without(AllSettings.with(Setting.Trait.OF_ONE_START));
        for (Setting<String> location : LOCATIONS) {
            stored = stored.has(location) ? stored.with(location, Places.absolute(stored.get(location))) : stored;
        }
        stored = stored.without(List.of(InputSettings.DIRECTORIES));
        List<String> directories = Directories.of(spec());
        return Feeds.relocated(
                directories.size() > 1 || (stream != null && !directories.isEmpty())
                        ? stored.with(InputSettings.DIRECTORIES, directories)
                        : stored,
                Places::absolute);
    }
}
