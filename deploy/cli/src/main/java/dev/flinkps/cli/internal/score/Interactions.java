package dev.flinkps.cli.internal.score;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.input.FormatOptions;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The files that say which user has had which item. A model holds only keys, so recommending needs them. */
public record Interactions(String path, ExampleFiles files) {
    /** Without a path, those that the model was trained on. */
    public static Interactions of(@Nullable String given, Map<String, String> properties) throws IOException {
        DataOptions data = new DataOptions();
        data.path = given == null ? properties.getOrDefault("--data", "") : given;
        Require.that(
                !KafkaTopic.isNamedBy(data.path),
                "A model holds only keys, and " + data.path
                        + " is a stream. Name files that have the users and the items.");
        data.onBadLine = properties.getOrDefault("--on-bad-line", "").equals("skip")
                ? DataOptions.OnBadLine.SKIP
                : DataOptions.OnBadLine.FAIL;
        return new Interactions(data.path, data.open(data.path, data.format.formatFor(data.path, properties)));
    }

    /** A model's properties, by which data need not have the columns of these fields. */
    public static Map<String, String> withoutNeedOf(
            Map<String, String> properties, Function<RecordFormat, List<Integer>> fields) {
        RecordFormat format = RecordFormat.ofModel(properties);
        List<RecordFormat.Field> all = format.fields();
        return !format.isTable()
                ? properties
                : FormatOptions.withMissing(
                        properties,
                        fields.apply(format).stream()
                                .map(all::get)
                                .filter(field -> !field.kind().equals("cross"))
                                .map(RecordFormat.Field::name)
                                .collect(Collectors.joining(",")));
    }

    /** An example that has only this user or this item, read as the model's data would be. The side is "user" or "item". */
    public static SparseExample named(RecordFormat format, String side, String name) {
        if (!format.isTable()) {
            return Ratings.of(Ratings.nameIn(format, name), Ratings.nameIn(format, name), Float.NaN);
        }
        int field = (side.equals("user") ? format.userFields() : format.itemFields()).get(0);
        String record = JsonNodeFactory.instance
                .objectNode()
                .put(format.fields().get(field).name(), name)
                .toString();
        return format.with("format", "json").parse(record).orElseThrow();
    }

    public void forEach(Consumer<SparseExample> action) throws IOException {
        files.forEach(action);
    }
}
