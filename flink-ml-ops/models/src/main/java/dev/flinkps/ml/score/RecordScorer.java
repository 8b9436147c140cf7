package dev.flinkps.ml.score;

import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.RecordReader;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.parser.PartsReader;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.text.BadLine;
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
    private final Queue<PartsReader> ofParts;

    /** The columns that each record has without naming them, or null. */
    private final @Nullable RowCells context;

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
        trained = json != null && format.unwrap().isTyped() ? json : format;
        fields = trained.fields();
        ofParts = new ConcurrentLinkedQueue<>();
        context = null;
    }

    private RecordScorer(RecordScorer whole, Predictor head, @Nullable RowCells context) {
        this.context = context;
        ofParts = whole.ofParts;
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
        ofParts = new ConcurrentLinkedQueue<>();
        context = plain.context;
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
        return new RecordScorer(this, predictor.head(name), context);
    }

    /**
     * Scores JSON objects that all have the columns of this one too, such as the candidates for one user. It is read only once.
     *
     * @throws BadInputException if it is no JSON object, or if the model has no columns
     */
    public RecordScorer withContext(String object) {
        return new RecordScorer(this, predictor, cellsOf(object));
    }

    /** For the library's own server: the cells of a JSON object. */
    public RowCells cellsOf(String object) {
        if (!JSON_OBJECT.matcher(object).lookingAt()) {
            throw new BadInputException("With a context, a record must be a JSON object.");
        }
        return byParts(reader -> reader.cellsOf(object));
    }

    /** For the library's own server: the example that has the cells of all these parts. */
    public SparseExample exampleOf(List<RowCells> parts) {
        return checked(
                predictor.kind().takesRatings()
                        ? ratingOf(parts)
                        : Optional.of(SparseExample.of(byParts(reader -> reader.read(parts)))));
    }

    private Optional<SparseExample> ratingOf(List<RowCells> parts) {
        ObjectNode pair = JsonNodeFactory.instance.objectNode();
        for (RowCells part : parts) {
            for (String name : part.names()) {
                if (pair.replace(name, pair.textNode(part.text(name))) != null) {
                    throw new BadInputException(
                            "The record is bad: column " + BadLine.quoted(name) + " is given twice.");
                }
            }
        }
        return trained.parse(pair.toString());
    }

    private interface PartsAction<T> {
        T apply(PartsReader reader) throws BadLine;
    }

    private <T> T byParts(PartsAction<T> action) {
        if (!predictor.kind().takesRatings() && fields.isEmpty()) {
            throw new BadInputException("The model has no schema of columns, so each record must be given whole.");
        }
        PartsReader reader = Objects.requireNonNullElseGet(
                ofParts.poll(), () -> new PartsReader((json != null ? json : RecordFormat.jsonLines()).unwrap()));
        try {
            return action.apply(reader);
        } catch (BadLine e) {
            throw refusal(e);
        } finally {
            if (!reader.isWorn()) {
                ofParts.add(reader);
            }
        }
    }

    private static BadInputException refusal(BadLine cause) {
        return new BadInputException("The record is bad: " + cause.getMessage() + ".", cause);
    }

    /** What each feature of a record adds to its margin. It fails as {@link #score} does. */
    public Explanation explain(String record) {
        if (context != null && json != null) {
            try {
                return predictor.explain(
                        SparseExample.of(
                                new PartsReader(json.withNames().unwrap()).read(List.of(context, cellsOf(record)))),
                        values);
            } catch (BadLine e) {
                throw refusal(e);
            }
        } else if (context != null) {
            return predictor.explain(exampleOf(record), values);
        }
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
        if (context != null) {
            return exampleOf(List.of(context, cellsOf(record)));
        }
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
