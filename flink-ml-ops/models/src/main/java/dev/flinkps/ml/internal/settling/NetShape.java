package dev.flinkps.ml.internal.settling;

import static dev.flinkps.ml.learn.ModelSettings.AMOUNTS;
import static dev.flinkps.ml.learn.ModelSettings.CROSS_LAYERS;
import static dev.flinkps.ml.learn.ModelSettings.EXPERTS;
import static dev.flinkps.ml.learn.ModelSettings.FIELDS;
import static dev.flinkps.ml.learn.ModelSettings.GROWTH;
import static dev.flinkps.ml.learn.ModelSettings.HIDDEN;
import static dev.flinkps.ml.learn.ModelSettings.ITEM_FIELDS;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.NET;
import static dev.flinkps.ml.learn.ModelSettings.POOLING;
import static dev.flinkps.ml.learn.ModelSettings.RANKS;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;

import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.design.Body;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Settles the inputs and the layers of a model with fields. */
final class NetShape {
    private NetShape() {}

    static Spec settle(Spec given, RecordFormat format, List<SparseExample> sample, Origin origin) {
        Spec spec = withInputs(given, format, sample, origin).without(List.of(GROWTH));
        Spec earlier = origin.spec();
        if (!earlier.find(MODEL).equals(spec.find(MODEL)) || spec.get(MODEL).retrieves()) {
            return spec;
        }
        List<Integer> growth = new ArrayList<>(earlier.find(GROWTH).orElse(List.of()));
        if (!sizesOf(earlier).equals(sizesOf(spec))) {
            Require.that(
                    !spec.has(NET),
                    "A `net` of your own cannot gain inputs or heads. Train a new model beside this one.");
            growth.addAll(sizesOf(earlier));
        }
        return growth.isEmpty() ? spec : spec.with(GROWTH, growth);
    }

    private static List<Integer> sizesOf(Spec spec) {
        return List.of(
                spec.get(FIELDS).size(),
                Math.max(1, new ModelShape(spec).heads().size()));
    }

    private static Spec withInputs(Spec given, RecordFormat format, List<SparseExample> sample, Origin origin) {
        ModelKind kind = given.get(MODEL);
        // A model of another kind is refused elsewhere, and with a clearer message.
        Spec earlier = origin.spec().find(MODEL).equals(Optional.of(kind)) ? origin.spec() : Spec.EMPTY;
        Spec spec = kind.hasNet() ? unchanged(HIDDEN, given, earlier) : given;
        spec = kind.body().has(Body.Trait.CROSS_LAYERS) ? unchanged(CROSS_LAYERS, spec, earlier) : spec;
        for (Setting<?> setting :
                earlier.isEmpty() ? List.<Setting<?>>of() : List.<Setting<?>>of(RANKS, EXPERTS, POOLING, NET)) {
            Require.that(
                    given.text(setting)
                            .or(setting::usualText)
                            .equals(earlier.text(setting).or(setting::usualText)),
                    "The model has "
                            + earlier.text(setting)
                                    .or(setting::usualText)
                                    .map(text -> setting + " " + text)
                                    .orElse("no " + setting)
                            + ", which cannot change.");
        }
        Require.that(
                earlier.isEmpty() || given.is(AMOUNTS) == earlier.is(AMOUNTS),
                "A model that learns on keeps its `amounts`.");
        spec = spec.has(RANKS) ? withRanks(spec, format) : spec;
        // Examples that a stage makes have no format that could name their fields.
        if (given.has(FIELDS) && !format.isTable() && origin.kind() == Origin.Kind.NOTHING) {
            return spec;
        }
        if (kind.retrieves()) {
            return spec.with(FIELDS, format.userFields()).with(ITEM_FIELDS, format.itemFields());
        }
        if (!kind.hasFields()) {
            return spec;
        }
        List<Integer> kept = earlier.find(FIELDS)
                .map(learned -> renumbered(learned, RecordFormat.of(earlier), format))
                .orElse(List.of());
        // A restore has no sample, and gains only the fields that its schema has gained.
        List<Integer> all = origin.isRestore()
                        && !kept.isEmpty()
                        && format.spec().find(ColumnSettings.SCHEMA).equals(earlier.find(ColumnSettings.SCHEMA))
                ? kept
                : Stream.concat(kept.stream(), fieldsOf(format, sample).stream())
                        .distinct()
                        .toList();
        Require.that(
                !all.isEmpty(),
                kind.id()
                        + " must know its fields before it starts, and the data has no record with features yet. Start it once there are some"
                        + (format.isTable()
                                ? ", or name the columns with `categorical`, `numeric` and `multi`."
                                : "."));
        return spec.with(FIELDS, all);
    }

    private static Spec withRanks(Spec spec, RecordFormat format) {
        Map<Integer, Integer> ranks = new TreeMap<>();
        for (String pair : spec.get(RANKS)) {
            String column = pair.substring(0, pair.lastIndexOf(':'));
            int field = format.fieldOf(column);
            Require.that(
                    field >= 0,
                    "`ranks` names \"" + column + "\", but the columns are "
                            + format.fields().stream()
                                    .map(RecordFormat.Field::name)
                                    .toList() + ".");
            Require.that(
                    ranks.put(
                                    field,
                                    Integer.valueOf(
                                            pair.substring(column.length() + 1).strip()))
                            == null,
                    "`ranks` names \"" + column + "\" twice.");
        }
        return new ModelShape(spec).withRanks(ranks);
    }

    private static <T> Spec unchanged(Setting<T> setting, Spec given, Spec earlier) {
        Spec spec = given.with(setting, given.get(setting));
        earlier.text(setting)
                .ifPresent(learned -> Require.that(
                        spec.text(setting).orElseThrow().equals(learned),
                        "The model has " + setting + " " + learned + ", which cannot change."));
        return spec;
    }

    private static List<Integer> fieldsOf(RecordFormat format, List<SparseExample> sample) {
        if (format.isTable()) {
            return format.featureFields();
        }
        return format.spec().get(FORMAT).equals("libsvm")
                ? List.of(0)
                : sample.stream()
                        .flatMapToInt(
                                example -> IntStream.range(0, example.size()).map(example::field))
                        .distinct()
                        .sorted()
                        .boxed()
                        .toList();
    }

    /** A schema that gains columns numbers its crosses anew. */
    private static List<Integer> renumbered(List<Integer> learned, RecordFormat earlier, RecordFormat now) {
        List<RecordFormat.Field> before = earlier.fields();
        List<RecordFormat.Field> after = now.fields();
        List<String> names = after.stream().map(RecordFormat.Field::name).toList();
        List<Integer> found = before.isEmpty()
                ? learned
                : learned.stream()
                        .map(field -> field < names.size()
                                        && names.get(field)
                                                .equals(before.get(field).name())
                                ? field
                                : after.indexOf(before.get(field)))
                        .toList();
        Require.that(
                !found.contains(-1),
                "The model has an input for each `cross` of its training, so those change only in a stream with `resume`.");
        return found;
    }
}
