package dev.flinkps.ml.internal.job;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.Forgetting;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.parser.NewColumns;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.table.Keys;
import dev.flinkps.table.ParameterTable;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds the keys that a model has for the ids that are to be forgotten, and says what else has seen them. */
public final class IdKeys {
    private final Spec spec;
    private final RecordFormat format;
    private final Predictor predictor;
    private final Map<String, LongArrayList> keys = new TreeMap<>();
    private final Set<String> beyondReach = new LinkedHashSet<>();

    public IdKeys(Spec model) {
        spec = model;
        format = RecordFormat.of(model);
        predictor = Predictor.of(model);
    }

    /** False if the model has no use for the column. */
    public boolean add(String given, String value) {
        String column = Cells.normalized(given);
        Require.that(!Cells.trim(value).isEmpty(), "The id of " + BadLine.quoted(given) + " is empty.");
        if (predictor.kind().takesRatings()) {
            Require.that(
                    column.equals("user") || column.equals("item"),
                    "A model of ratings has the columns user and item, and not " + BadLine.quoted(given) + ".");
            long key = Ratings.keyOf(Ratings.nameIn(format, Cells.trim(value)));
            put(column + "s", key);
            if (column.equals("item")) {
                put(Forgetting.LOOKUPS, key);
            }
            return true;
        }
        Require.that(
                spec.has(ColumnSettings.SCHEMA),
                "The model has no schema of columns, so it cannot tell which rows an id has.");
        try {
            Roles roles = Roles.of(format.unwrap());
            String name = roles.nameOf(column, List.of());
            Column known = roles.schema().column(name).orElse(Column.of(name, Kind.OPEN));
            Require.that(
                    known.kind().hasNames() || !known.kind().isFeature() || known.kind() == Kind.OPEN,
                    "Column " + BadLine.quoted(name) + " is a " + known.kind().description()
                            + ", whose values have no rows of their own.");
            addRows(known, Cells.trim(value));
            addFeatures(known, Cells.trim(value));
            roles.crosses(List.of()).stream()
                    .filter(cross -> cross.contains(name))
                    .forEach(cross -> beyondReach.add("the rows of the cross " + String.join(":", cross)
                            + ", whose keys are hashes of both values"));
            return roles.schema().placeOf(name) >= 0
                    || (name.contains(".") && !new NewColumns(format.unwrap()).isLeftOut(name));
        } catch (BadLine e) {
            throw new BadInputException(
                    BadLine.quoted(value) + " is no value of column " + BadLine.quoted(given) + ": " + e.getMessage()
                            + ".",
                    e);
        }
    }

    /** A column that has been dropped has lost its kind, so each spelling that a kind could have given counts. */
    private void addRows(Column column, String value) throws BadLine {
        String owner = column.reading().owner().isEmpty()
                ? column.name()
                : column.reading().owner();
        Set<String> names = new HashSet<>(List.of(column.nameOf(value)));
        if (!column.kind().hasNames() || column.kind().isList()) {
            names.addAll(List.of(Names.ofText(value), Names.ofCell(value)));
        }
        for (String name : names) {
            long key = Keys.of(owner + "=" + name);
            predictor.tables().stream()
                    .map(ParameterTable::name)
                    .filter(table -> table.matches("weights.*|users|items|counts"))
                    .forEach(table -> put(table, key));
            if (predictor.kind().retrieves()) {
                put(Forgetting.LOOKUPS, key);
            }
        }
    }

    private void addFeatures(Column column, String value) throws BadLine {
        FeaturePlan plan = new FeaturePlan(format.unwrap());
        for (int group = 0; group < plan.groups(); group++) {
            List<String> by = plan.columnsOf(group);
            if (by.equals(List.of(column.name()))) {
                put(Forgetting.LOOKUPS, plan.keyOf(group, List.of(column.nameOf(value))));
            } else if (by.contains(column.name())) {
                beyondReach.add(
                        "the features by " + String.join(" and ", by) + ", whose keys are hashes of all those values");
            }
        }
        format.unwrap().features().stream()
                .filter(feature -> feature.length() > 0
                        && feature.column().map(Cells::normalized).equals(Optional.of(column.name())))
                .forEach(feature -> beyondReach.add(
                        "the id among the last values of " + feature.name() + ", until newer ones replace it"));
    }

    private void put(String table, long key) {
        keys.computeIfAbsent(table, unused -> new LongArrayList()).add(key);
    }

    /** By table. */
    public Map<String, long[]> keys() {
        return keys.entrySet().stream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, table -> table.getValue().toLongArray()));
    }

    /** What this model in particular keeps of the ids, in words. */
    public List<String> beyondReach() {
        return List.copyOf(beyondReach);
    }

    /** Those that may hold ids. */
    public List<String> columns() {
        return format.fields().stream()
                .filter(RecordFormat.Field::hasNames)
                .map(RecordFormat.Field::name)
                .toList();
    }
}
