package dev.flinkps.cli.internal.served;

import static dev.flinkps.ml.spec.ColumnSettings.FEEDBACK;
import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;

import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.retrieve.TowerInputs;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.ModelVersion;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One state of a served model, ready to score. Threads may share it. */
public final class ModelState {
    private final String name;
    private final LiveModel.Snapshot snapshot;
    private final Optional<Features> features;
    private final RecordScorer scorer;
    private final List<RecordFormat.Field> fields;
    private final Schema schema;

    /** Its columns, and with a dot at their end the objects that they are nested in. */
    private final Set<String> known = new HashSet<>();

    private final @Nullable TowerInputs sides;

    ModelState(String name, LiveModel.Snapshot snapshot, LiveModel model) {
        this.name = name;
        this.snapshot = snapshot;
        Spec spec = Spec.ofModel(snapshot.properties());
        features = Features.tableOf(spec, snapshot.values()).map(model::lookups).map(Features::in);
        RecordScorer plain = RecordScorer.of(snapshot.properties(), snapshot.values());
        scorer = features.map(plain::with).orElse(plain);
        fields = scorer.format().fields();
        schema = spec.find(SCHEMA).map(Schema::fromJson).orElse(Schema.EMPTY);
        ModelKind kind = scorer.predictor().kind();
        for (String column : kind.takesRatings()
                ? List.of("user", "item")
                : fields.stream().map(RecordFormat.Field::name).toList()) {
            known.add(column);
            known.add(outerOf(column));
        }
        sides = kind.takesRatings() || (kind.retrieves() && spec.has(FEEDBACK))
                ? new TowerInputs(snapshot.version(), spec, snapshot.values(), features)
                : null;
    }

    private static String outerOf(String column) {
        return column.contains(".") ? column.substring(0, column.indexOf('.') + 1) : column;
    }

    public String name() {
        return name;
    }

    public String version() {
        return snapshot.version();
    }

    LiveModel.Snapshot snapshot() {
        return snapshot;
    }

    public RecordScorer scorer() {
        return scorer;
    }

    public List<RecordFormat.Field> fields() {
        return fields;
    }

    /** Those from events, if the model has any. */
    public Optional<Features> features() {
        return features;
    }

    /** Empty for a saved model. */
    public Optional<Instant> cutAt() {
        return snapshot.values() instanceof ModelVersion published ? published.cutAt() : Optional.empty();
    }

    /** Empty unless it recommends. */
    Optional<TowerInputs> sides() {
        return Optional.ofNullable(sides);
    }

    public Optional<Column> column(String column) {
        return schema.column(column);
    }

    /** The fields that training nearly always had, and that are not computed from events. */
    public IntStream usualFields() {
        return IntStream.range(0, schema.columns().size())
                .filter(field -> schema.columns().get(field).isUsual()
                        && !schema.columns().get(field).reading().derived());
    }

    /** Whether training had the column, or the map that it is an entry of. */
    boolean knows(String column) {
        return known.contains(column) || known.contains(outerOf(column));
    }
}
