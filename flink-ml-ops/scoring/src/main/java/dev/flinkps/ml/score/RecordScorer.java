package dev.flinkps.ml.score;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.VersionReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Scores raw records as {@code flink-ps predict} does, without Flink. It holds the model's values in memory, and threads may share it.
 *
 * <pre>{@code
 * float probability = RecordScorer.open(Path.of("model")).score("{\"city\": \"Bern\", \"age\": 41}");
 * }</pre>
 */
public final class RecordScorer {
    private static final Pattern JSON_OBJECT = Pattern.compile("[\\s\\uFEFF]*\\{\\s*[\"}]");

    private final ModelView values;
    private final Predictor predictor;
    private final RecordFormat trained;
    /** For a model of a table. */
    private final @Nullable RecordFormat json;

    private RecordScorer(Map<String, String> properties, ModelView values) {
        this.values = values;
        predictor = Predictor.of(properties);
        RecordFormat format = RecordFormat.ofModel(properties);
        if (format.isTable()) {
            Map<String, String> ofJson = new TreeMap<>(properties);
            ofJson.keySet().removeAll(Set.of("--separator", "--decimal"));
            ofJson.put("--format", "json");
            json = RecordFormat.ofModel(ofJson);
        } else {
            json = null;
        }
        trained = json != null && "parquet".equals(properties.get("--format")) ? json : format;
    }

    /**
     * Loads a saved model, or the newest version in a directory of versions that no gate has held back.
     *
     * @throws BadInputException if the directory holds neither
     */
    public static RecordScorer open(Path directory) throws IOException {
        if (Model.exists(directory)) {
            Model model = Model.open(directory);
            return new RecordScorer(model.properties(), model.view());
        }
        return of(VersionReader.openNewest(directory)
                .orElseThrow(() -> new BadInputException(
                        directory + " holds neither a model nor a version that has passed its gate.")));
    }

    /** Scores with a version, such as the current one of a {@link VersionReader}. Keep it for as long as that is the same. */
    public static RecordScorer of(ModelVersion version) {
        return new RecordScorer(version.properties(), version);
    }

    /**
     * What the model's kind predicts for a record in the format of its training data, with or without a label. A line of CSV has
     * its cells in the order of that data. A model of any table also takes a JSON object, whose fields name the columns.
     *
     * @throws BadInputException with the reason, for a bad or an empty record
     */
    public float score(String record) {
        RecordFormat format = json != null && JSON_OBJECT.matcher(record).lookingAt() ? json : trained;
        return predictor.score(
                format.parse(record).orElseThrow(() -> new BadInputException("The record is empty, or a header.")),
                values);
    }

    /** For softmax regression, the labels that its scores 0, 1 and so on stand for. Otherwise none. */
    public List<String> classes() {
        return trained.classes();
    }
}
