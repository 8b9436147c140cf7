package dev.flinkps.ml.score;

import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.RecordReader;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Explanation;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.model.Model;
import dev.flinkps.publish.LookupTable;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.VersionReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Scores raw records as {@code flink-ps predict} does, without Flink. Threads may share it.
 *
 * <pre>{@code
 * float probability = RecordScorer.open(Path.of("model")).score("{\"city\": \"Bern\", \"age\": 41}");
 * }</pre>
 */
public final class RecordScorer {
    private static final Pattern JSON_OBJECT = Pattern.compile("[\\s\\uFEFF]*\\{\\s*[\"}]");

    private static final int MOST_NAMED = 50;

    private final ModelView values;
    private final Predictor predictor;
    private final RecordFormat trained;
    /** For a model of a table. */
    private final @Nullable RecordFormat json;

    private final List<RecordFormat.Field> fields;

    /** Readers that no thread is using. */
    private final Queue<RecordReader> ofTrained = new ConcurrentLinkedQueue<>();

    private final Queue<RecordReader> ofJson = new ConcurrentLinkedQueue<>();

    private RecordScorer(Map<String, String> properties, ModelView values) {
        this.values = values;
        predictor = Predictor.of(properties);
        RecordFormat format = RecordFormat.ofModel(properties);
        if (format.isTable()) {
            json = RecordFormat.of(
                            format.spec().without(ColumnSettings.OF_ONE_FILE).with(FORMAT, "json"))
                    .withLabels(Labels.OPTIONAL);
        } else {
            json = null;
        }
        trained = json != null && format.spec().get(FORMAT).equals("parquet") ? json : format;
        fields = trained.fields();
    }

    private RecordScorer(RecordScorer whole, Predictor head) {
        values = whole.values;
        predictor = head;
        trained = whole.trained;
        json = whole.json;
        fields = whole.fields;
    }

    private RecordScorer(RecordScorer plain, Features features) {
        values = plain.values;
        predictor = plain.predictor;
        trained = features.addTo(plain.trained);
        json = features.addTo(requireNonNull(plain.json));
        fields = plain.fields;
    }

    /** Looks up the features from events in these. Without them, each record must give those that the model has. */
    public RecordScorer with(Features features) {
        return trained.unwrap().features().isEmpty() ? this : new RecordScorer(this, features);
    }

    /**
     * Loads a saved model, or the newest version in a directory of versions that no gate has held back, with its features from events as they are now.
     *
     * @throws BadInputException if the directory holds neither
     */
    public static RecordScorer open(Path directory) throws IOException {
        RecordScorer plain = openWeights(directory);
        Optional<String> table = Features.tableOf(plain.trained.spec(), plain.values);
        return table.isEmpty() ? plain : plain.with(Features.in(LookupTable.open(directory.resolve(table.get()))));
    }

    private static RecordScorer openWeights(Path directory) throws IOException {
        if (Model.exists(directory)) {
            Model model = Model.open(directory);
            return new RecordScorer(model.properties(), model.fittingView());
        }
        return of(VersionReader.openNewest(directory)
                .orElseThrow(() -> new BadInputException(
                        directory + " holds neither a model nor a version that has passed its gate.")));
    }

    /** Scores with a version, such as the current one of a {@link VersionReader}. Keep it for as long as that is the same. */
    public static RecordScorer of(ModelVersion version) {
        return new RecordScorer(version.properties(), version);
    }

    /** Scores with any view of a model that has these properties. */
    public static RecordScorer of(Map<String, String> properties, ModelView values) {
        return new RecordScorer(properties, values);
    }

    /**
     * What the model's kind predicts for a record in the format of its training data, with or without a label. A line of CSV has
     * its cells in the order of that data, and one of ratings starts with the user and the item. A model of any table also takes a JSON object, whose fields name the columns.
     *
     * @throws BadInputException with the reason, for a bad or an empty record, and for a model with several heads
     */
    public float score(String record) {
        return predictor.score(exampleOf(record), values);
    }

    /** What each head predicts for a record, by name and in their order. None for a model whose only head has no name. It fails as {@link #score} does. */
    public Map<String, Float> scoreHeads(String record) {
        float[][] scores = predictor.scoreHeads(List.of(exampleOf(record)), values);
        Map<String, Float> named = new LinkedHashMap<>();
        predictor.heads().forEach(name -> named.put(name, scores[named.size()][0]));
        return named;
    }

    /** Scores and explains by one head alone. */
    public RecordScorer head(String name) {
        return new RecordScorer(this, predictor.head(name));
    }

    /** What each feature of a record adds to its margin. It fails as {@link #score} does. */
    public Explanation explain(String record) {
        requireOneLine(record);
        return predictor.explain(checked(formatOf(record).withNames().parse(record)), values);
    }

    private boolean isJson(String record) {
        return json != null && JSON_OBJECT.matcher(record).lookingAt();
    }

    private RecordFormat formatOf(String record) {
        return isJson(record) ? requireNonNull(json) : trained;
    }

    private void requireOneLine(String record) {
        if (json == null
                && !predictor.kind().recommends()
                && (JSON_OBJECT.matcher(record).lookingAt() || record.strip().indexOf('\n') >= 0)) {
            throw new BadInputException("The model has no columns. A record is one line in the format "
                    + trained.settings().get("format") + ".");
        }
    }

    /** The example that {@link #score} scores. With a net, {@link Predictor#scoreAll} is faster for many. */
    public SparseExample exampleOf(String record) {
        requireOneLine(record);
        Queue<RecordReader> idle = isJson(record) ? ofJson : ofTrained;
        RecordReader reader = Objects.requireNonNullElseGet(
                idle.poll(), () -> formatOf(record).reader());
        try {
            return checked(reader.read(record));
        } finally {
            idle.add(reader);
        }
    }

    /** A record whose names are all wrong would get a plausible score. */
    private SparseExample checked(Optional<SparseExample> read) {
        SparseExample example = read.orElseThrow(() -> new BadInputException("The record is empty, or a header."));
        for (int i = 0; i < example.size(); i++) {
            if (fields.isEmpty()
                    || example.field(i) < fields.size()
                    || values.has(predictor.tables().get(0).name(), example.key(i))) {
                return example;
            }
        }
        if (example.size() > 0 && !trained.featureFields().isEmpty()) {
            throw new BadInputException("The record has none of the model's columns, which are "
                    + columns().stream().limit(MOST_NAMED).toList() + ".");
        }
        return example;
    }

    /** The columns that give features, without those that are computed from events. None unless the model is of a table with a schema. */
    public List<String> columns() {
        return trained.featureFields().stream()
                .map(fields::get)
                .filter(field -> !field.kind().equals("cross") && !trained.isDerived(field.name()))
                .map(RecordFormat.Field::name)
                .toList();
    }

    /** The format of the model's training data. */
    public RecordFormat format() {
        return trained;
    }

    public Predictor predictor() {
        return predictor;
    }

    public ModelView values() {
        return values;
    }

    /** For softmax regression or a head of classes, the labels that its scores 0, 1 and so on stand for. Otherwise none. */
    public List<String> classes() {
        return predictor.classes();
    }
}
