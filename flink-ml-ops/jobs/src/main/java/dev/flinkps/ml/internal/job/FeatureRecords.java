package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.settings.InputSettings.WATCH;
import static dev.flinkps.ml.settings.JoinSettings.LABELS;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;
import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.internal.roll.FileFeatures;
import dev.flinkps.ml.internal.settling.Origin;
import dev.flinkps.ml.internal.table.FeatureCells;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** The records of a spec's files with their features from events, as training would see them. */
public final class FeatureRecords {
    /** Hears a record. Each of its columns has a text, or a list of texts. */
    public interface Visitor {
        void visit(Map<String, Object> record) throws IOException;
    }

    private final FileFeatures computed;
    private final List<String> features;

    /** Reads all records, and so refuses a bad one. */
    public FeatureRecords(Spec given, Notes notes) throws IOException {
        Require.that(given.has(FEATURES), "`features` is missing.");
        Require.that(
                !KafkaTopic.isNamedBy(given.get(DATA))
                        && Feeds.in(given).stream().noneMatch(feed -> KafkaTopic.isNamedBy(feed.get(LABELS))),
                "This command reads files. Save the topic's records as JSON lines, and name those as `data`.");
        Spec spec = FeatureChoice.settle(
                HeadChoice.settle(given.without(List.of(WATCH)), Origin.NOTHING, false),
                Origin.NOTHING,
                notes.decisions());
        RecordFormat open = Recipe.givenFormat(spec, Origin.NOTHING, notes);
        FeaturePlan plan = new FeaturePlan(open.unwrap());
        boolean needsLabels =
                !Feeds.areIn(spec) && IntStream.range(0, HeadSpec.MOST_HEADS).anyMatch(plan::needsLabel);
        DataFiles data = new DataFiles(spec, notes.warnings());
        ExampleFiles listed = data.list(
                data.path(),
                needsLabels ? open : RecordFormat.wrap(open.unwrap().withLabelsComingLater()));
        RecordFormat format = listed.withSchema(notes.warnings()).resolvedFormat();
        ExampleFiles files =
                data.checked(data.path(), listed.withFormat(FeatureChoice.checked(format, spec, Origin.NOTHING, "")));
        features = plan.names();
        computed = new FileFeatures(FileEvents.logOf(files, spec), null, null, false);
        var unused = computed.rolled();
    }

    /** Those of all records, in the order in which they first come, and then the features. */
    public List<String> columns() throws IOException {
        Set<String> names = new LinkedHashSet<>();
        computed.forEachRow(row -> names.addAll(row.names()));
        names.removeAll(features);
        names.remove("");
        names.addAll(features);
        return List.copyOf(names);
    }

    /** In the order of the files. Missing values are left out. */
    public void forEach(Visitor visitor) throws IOException {
        computed.forEachRow(row -> visitor.visit(valuesOf(row)));
    }

    private static Map<String, Object> valuesOf(TableRow row) {
        Map<String, Object> values = new LinkedHashMap<>();
        for (int slot = 0; slot < row.names().size(); slot++) {
            String cell = row.text(slot);
            if (!cell.isEmpty()) {
                values.put(
                        row.names().get(slot), row.isList(slot) ? requireNonNull(FeatureCells.elementsOf(cell)) : cell);
            }
        }
        return values;
    }
}
