package dev.flinkps.ml.internal.retrieve;

import static dev.flinkps.ml.spec.ColumnSettings.FEEDBACK;
import static dev.flinkps.ml.spec.ColumnSettings.MISSING;

import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.formulas.Towers;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.ModelView;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a user or an item by itself, for one state of a model that recommends. Threads may share it. */
public final class TowerInputs {
    private final String version;
    private final Spec spec;
    private final RecordScorer scorer;
    private final Towers towers;
    private final List<String> ids;
    private final Set<String> itemColumns;

    /** The features are those from events, if the model has any. */
    public TowerInputs(String version, Spec spec, ModelView values, Optional<Features> features) {
        this.version = version;
        this.spec = spec;
        Require.that(Predictor.of(spec).kind().recommends(), "Only mf and two-tower models recommend.");
        RecordFormat format = RecordFormat.of(spec);
        Require.that(
                !format.isTable() || spec.has(FEEDBACK),
                "The model does not say which of its columns are the user's and the item's.");
        List<String> ofItems = format.isTable() ? namesOf(format, format.itemFields()) : List.of("item");
        itemColumns = Set.copyOf(ofItems);
        ids = List.of(format.isTable() ? namesOf(format, format.userFields()).get(0) : "user", ofItems.get(0));
        // A user's record has none of the item's columns, and an item's record has none that could be misspelled.
        Spec lenient = format.isTable()
                ? spec.with(
                        MISSING,
                        Stream.concat(spec.find(MISSING).orElse(List.of()).stream(), ofItems.stream())
                                .distinct()
                                .toList())
                : spec;
        RecordScorer plain = RecordScorer.of(lenient.properties(), values);
        scorer = features.map(plain::with).orElse(plain);
        towers = new Towers(scorer.predictor().formula(), values);
    }

    private static List<String> namesOf(RecordFormat format, List<Integer> fields) {
        return fields.stream()
                .map(format.fields()::get)
                .map(RecordFormat.Field::name)
                .toList();
    }

    public String version() {
        return version;
    }

    public Spec spec() {
        return spec;
    }

    public RecordScorer scorer() {
        return scorer;
    }

    public Towers towers() {
        return towers;
    }

    public String userColumn() {
        return ids.get(Towers.USER);
    }

    public String itemColumn() {
        return ids.get(Towers.ITEM);
    }

    /** Whether an item's vector may change while the model does not. */
    boolean itemsHaveLiveFeatures() {
        return itemColumns.stream()
                .anyMatch(column -> !towers.areFactors() && scorer.format().isDerived(column));
    }

    public SparseExample userOf(List<RowCells> parts) {
        if (!towers.areFactors()) {
            return scorer.exampleOf(parts);
        }
        String name = parts.stream().map(part -> part.text(userColumn())).collect(Collectors.joining());
        Require.that(!name.isEmpty(), "For mf, a user is an id as a string, or an object with \"user\".");
        return ratingOf(name);
    }

    private SparseExample ratingOf(String name) {
        String spelled = Ratings.nameIn(scorer.format(), name);
        return Ratings.of(spelled, spelled, Float.NaN);
    }

    /** The cells may have any further columns, and need not have the id. */
    public SparseExample itemOf(String name, RowCells cells) {
        return towers.areFactors()
                ? ratingOf(name)
                : scorer.exampleOf(List.of(
                        RowCells.of(itemColumn(), name),
                        cells.only(column -> itemColumns.contains(column) && !column.equals(itemColumn()))));
    }

    /** Empty for a name that stands for a missing value. */
    public OptionalLong keyOfItem(String name) {
        return towers.keyOf(itemOf(name, RowCells.NONE), Towers.ITEM);
    }
}
