package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;
import static dev.flinkps.ml.spec.ColumnSettings.CROSS;
import static dev.flinkps.ml.spec.ColumnSettings.DATES;
import static dev.flinkps.ml.spec.ColumnSettings.DECIMAL;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;
import static dev.flinkps.ml.spec.ColumnSettings.FEEDBACK;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.HEADS;
import static dev.flinkps.ml.spec.ColumnSettings.MISSING;
import static dev.flinkps.ml.spec.ColumnSettings.MULTI;
import static dev.flinkps.ml.spec.ColumnSettings.NUMBERS;
import static dev.flinkps.ml.spec.ColumnSettings.NUMERIC;
import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;
import static dev.flinkps.ml.spec.ColumnSettings.SEPARATOR;
import static dev.flinkps.ml.spec.ColumnSettings.SEQUENCE;
import static dev.flinkps.ml.spec.ColumnSettings.SHARE;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.FeatureCells;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.Syntax;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.FeatureSpec;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.table.Keys;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What is behind a {@code RecordFormat}: its {@link ColumnSettings}, and what a reader wants of each record. Immutable. */
public final class Format implements Serializable {
    private static final long serialVersionUID = 1L;

    /** With these, a table that has no schema yet is read by one that has only the columns which were declared. */
    private static final List<Setting<?>> NEEDING_SCHEMA =
            List.of(NUMERIC, MULTI, CROSS, DATES, FEEDBACK, HEADS, SEQUENCE, SHARE, FEATURES);

    private final Spec spec;
    private final FormatKind kind;
    private final LabelRule labels;

    // Set only on a fresh copy, before anyone else sees it.
    private boolean weightsOptional;
    private boolean names;
    private boolean labelsComeLater;
    private boolean featuresComeLater;
    private List<String> cells = List.of();

    /** While classes are being found, it hears each label. */
    transient @Nullable Consumer<String> labelListener;

    /** Gives each reader the values of the features. */
    private transient @Nullable Supplier<FeatureCells.Source> featureValues;

    private transient @Nullable Schema schema;
    private transient @Nullable LabelCheck labelCheck;

    private Format(Spec spec, LabelRule labels) {
        this.spec = spec;
        this.labels = labels;
        kind = FormatKind.valueOf(spec.get(FORMAT).toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    /** The format that a spec's {@link ColumnSettings} describe, for binary labels. */
    public static Format of(Spec spec) {
        Format format = new Format(Spec.EMPTY.with(FORMAT, spec.find(FORMAT).orElse("libsvm")), LabelRule.BINARY);
        for (Setting<?> setting : ColumnSettings.ALL) {
            format = spec.has(setting) ? format.with(setting, spec.text(setting).orElseThrow()) : format;
        }
        return format;
    }

    private Format copy(Spec newSpec, LabelRule newLabels, Consumer<Format> change) {
        Format copy = new Format(newSpec, newLabels);
        copy.weightsOptional = weightsOptional;
        copy.names = names;
        copy.labelsComeLater = labelsComeLater;
        copy.featuresComeLater = featuresComeLater;
        copy.featureValues = featureValues;
        copy.cells = cells;
        copy.labelListener = labelListener;
        change.accept(copy);
        return copy;
    }

    /** Takes the value as a flag would give it, and refuses a setting that does not apply to this format. */
    public Format with(Setting<?> setting, String text) {
        Spec changed = spec.withText(setting, text);
        if (!kind.takes(setting)) {
            throw new BadInputException("The setting " + setting.name()
                    + (is(FormatKind.RATINGS)
                            ? " does not apply to ratings."
                            : " is for CSV and JSON, but the format is " + kind + "."));
        }
        if (is(FormatKind.LIBSVM) && setting.equals(WEIGHT) && !text.matches("[0-9]{1,18}")) {
            throw new BadInputException(
                    "In LIBSVM the weight is named by its index, not as " + BadLine.quoted(text) + ".");
        }
        return copy(changed, labels, copy -> {});
    }

    /** The copy has a {@link #labelCheck} of its own. */
    public Format withLabels(LabelRule rule) {
        return copy(spec, rule, copy -> {});
    }

    public Format withNames() {
        return copy(spec, labels, copy -> copy.names = true);
    }

    public Format withCells(List<String> columns) {
        if (!columns.isEmpty() && schema().isEmpty()) {
            throw new BadInputException(
                    "Only a table with a schema has columns by name, and the format is " + kind + " without one.");
        }
        return copy(
                spec,
                labels,
                copy -> copy.cells = columns.stream().map(Cells::normalized).toList());
    }

    public Format withOptionalWeights() {
        return copy(spec, labels, copy -> copy.weightsOptional = true);
    }

    /** For impressions, whose labels are in another feed. */
    public Format withLabelsComingLater() {
        return copy(spec, labels.orNone(), copy -> copy.labelsComeLater = true);
    }

    /** For a reader whose examples are without the features that are computed from events. */
    public Format withFeaturesComingLater() {
        return copy(spec, labels, copy -> {
            copy.featuresComeLater = true;
            copy.featureValues = null;
        });
    }

    /** Each reader takes a source for those features. A serialized copy has none, and so refuses the records that lack them. */
    public Format withFeaturesFrom(Supplier<FeatureCells.Source> values) {
        return copy(spec, labels, copy -> {
            copy.featuresComeLater = false;
            copy.featureValues = values;
        });
    }

    /** Those that are computed from events. */
    public List<FeatureSpec> features() {
        return find(FEATURES).orElse(List.of());
    }

    /** Null if a reader has none to add. */
    @Nullable
    FeatureCells featureCells() {
        List<FeatureSpec> features = features();
        return features.isEmpty() || featuresComeLater
                ? null
                : new FeatureCells(
                        new FeatureColumns(Roles.of(this)).names(),
                        features.stream().map(feature -> feature.length() > 0).toList(),
                        featureValues == null ? null : featureValues.get());
    }

    /** For finding the classes: each label goes to the listener, and is read as 0. */
    public Format listeningToLabels(Consumer<String> listener) {
        return copy(spec, LabelRule.NUMBER, copy -> copy.labelListener = listener);
    }

    /** The format with which to take a sample of the cells. */
    public Format forSampling() {
        return has(SCHEMA) ? this : with(SCHEMA, Schema.EMPTY.toJson());
    }

    public Format settledOn(TableSample sample, Consumer<String> warnings) {
        Schema earlier = has(SCHEMA) ? schema().orElseThrow() : Schema.EMPTY;
        new FeatureColumns(new Roles(this, earlier)).requireIn(sample, warnings);
        Format named = has(FEEDBACK)
                ? new UserItemColumns(new Roles(this, earlier)).settledOn(sample, warnings)
                : HeadKinds.settle(new Roles(this, earlier), sample);
        named = has(FEEDBACK) ? new FeatureColumns(new Roles(named, earlier)).withOwners(warnings) : named;
        return named.with(
                SCHEMA, SchemaSettler.settle(named, earlier, sample, warnings).toJson());
    }

    /** For a stream that is resumed with other settings than the earlier ones. */
    public Format revisedOn(TableSample sample, Format earlier, boolean hasLabels, Consumer<String> warnings) {
        Roles roles = Roles.of(this);
        new FeatureColumns(roles).requireIn(sample, warnings);
        Format named = has(FEEDBACK)
                ? new FeatureColumns(roles).withOwners(warnings)
                : hasLabels ? HeadKinds.settle(roles, sample) : this;
        return named.with(
                SCHEMA, SchemaSettler.revise(named, earlier, sample, warnings).toJson());
    }

    public Spec spec() {
        return spec;
    }

    public boolean has(Setting<?> setting) {
        return spec.has(setting);
    }

    public <T> Optional<T> find(Setting<T> setting) {
        return spec.find(setting);
    }

    /** The columns that a setting names, as they count. No column's name has a comma here, not even after a backslash. */
    public List<String> names(Setting<?> setting) {
        return spec.text(setting).stream()
                .flatMap(list -> Arrays.stream(list.split("(?<!\\\\),", -1)))
                .map(name -> Cells.normalized(name.replace("\\,", ",")))
                .toList();
    }

    /** None for a format with a single label. */
    public List<HeadSpec> heads() {
        return find(HEADS).orElse(List.of());
    }

    public List<String> classes() {
        return find(CLASSES).orElse(List.of()).stream().map(Cells::trim).toList();
    }

    public Optional<Schema> schema() {
        if (schema == null && has(SCHEMA)) {
            schema = Schema.fromJson(spec.get(SCHEMA));
        } else if (schema == null
                && ((isTyped() && !is(FormatKind.JSON))
                        || NEEDING_SCHEMA.stream().anyMatch(this::has))) {
            // Nothing is stored that could say which syntax a model has learned.
            schema = SchemaSettler.settle(this, Schema.EMPTY.withSyntax(Syntax.FIRST), new TableSample(), unused -> {});
        }
        return Optional.ofNullable(schema);
    }

    public FormatKind kind() {
        return kind;
    }

    public boolean is(FormatKind other) {
        return kind == other;
    }

    public boolean isTable() {
        return kind.takes(SCHEMA);
    }

    /** Whether numbers have one spelling in it. */
    public boolean isTyped() {
        return isJson() || is(FormatKind.PARQUET);
    }

    /** Whether its records are JSON objects, or become those. */
    public boolean isJson() {
        return kind.isJson();
    }

    public LabelRule labels() {
        return labels;
    }

    public boolean isOnlyScored() {
        return labels == LabelRule.OPTIONAL;
    }

    public LabelCheck labelCheck() {
        if (labelCheck == null) {
            labelCheck = new LabelCheck(labels);
        }
        return labelCheck;
    }

    boolean labelsComeLater() {
        return labelsComeLater;
    }

    /** Data that a model is only judged on needs no weights. */
    boolean isLearned() {
        return !weightsOptional && !isOnlyScored();
    }

    boolean needsWeights() {
        return has(WEIGHT) && isLearned();
    }

    public boolean hasNames() {
        return names;
    }

    public List<String> cells() {
        return cells;
    }

    boolean hasRawNumbers() {
        return find(NUMBERS).equals(Optional.of("raw"));
    }

    public char decimalMark(char detected) {
        return find(DECIMAL).map(mark -> mark.equals("comma") ? ',' : '.').orElse(detected);
    }

    public char separator(char detected) {
        return find(SEPARATOR)
                .map(given -> given.equals("tab") ? '\t' : given.charAt(0))
                .orElse(detected);
    }

    /** For records that stand alone, with no header before them. */
    public RecordParser parser() {
        return kind.parser(this);
    }

    /** The settings, with a checksum in place of the schema. Checkpoints hold this text. */
    @Override
    public String toString() {
        // Missing columns change no example, so a run that was refused may go on with them.
        Map<String, String> shown = new TreeMap<>(spec.without(List.of(MISSING)).texts());
        shown.computeIfPresent(SCHEMA.name(), (name, json) -> Long.toHexString(Keys.of(json)));
        return shown.toString();
    }
}
