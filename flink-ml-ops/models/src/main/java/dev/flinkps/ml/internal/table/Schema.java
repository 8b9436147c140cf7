package dev.flinkps.ml.internal.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.text.Cells;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** A table's columns. A column's place here is the field of its features. Immutable. */
public final class Schema {
    /** Further columns are {@link Kind#OPEN}, as are all that turn up later. */
    static final int MAX_COLUMNS = 5000;

    /** Also the version of the way in which cells become features. See {@link Column#suitsFirstVersion}. */
    private static final int VERSION = 5;

    private static final ObjectMapper JSON = new ObjectMapper();

    public static final Schema EMPTY = new Schema(List.of(), false, Syntax.SECOND);

    private final List<Column> columns;
    private final boolean sampled;
    private final Syntax syntax;
    private final boolean closed;
    private final Map<String, Integer> places = new HashMap<>();

    Schema(List<Column> columns, boolean sampled, Syntax syntax) {
        this(columns, sampled, syntax, false);
    }

    private Schema(List<Column> columns, boolean sampled, Syntax syntax, boolean closed) {
        this.closed = closed;
        this.syntax = syntax;
        this.sampled = sampled;
        this.columns = List.copyOf(columns);
        for (int place = 0; place < columns.size(); place++) {
            places.put(columns.get(place).name(), place);
        }
    }

    /** One that knows these names, and no features. */
    public static Schema ofIgnored(List<String> names) {
        return new Schema(
                names.stream().map(name -> Column.of(name, Kind.IGNORED)).toList(), true, Syntax.SECOND);
    }

    public List<Column> columns() {
        return columns;
    }

    /** Whether records were seen, so that it has their columns in their order. Otherwise it has only those that were declared. */
    public boolean isSampled() {
        return sampled;
    }

    public Syntax syntax() {
        return syntax;
    }

    public Schema withSyntax(Syntax other) {
        return new Schema(columns, sampled, other, closed);
    }

    /** Whether the columns that it lacks give no features, unless they are entries of a map. */
    public boolean isClosed() {
        return closed;
    }

    public Schema closed() {
        return new Schema(columns, sampled, syntax, true);
    }

    public Schema withColumns(List<Column> others) {
        return new Schema(others, sampled, syntax, closed);
    }

    /** An id is no feature, and must match that of another feed, so it always has the newest spelling. */
    public Syntax syntaxOf(String name) {
        return syntax == Syntax.FIRST
                        && column(Cells.normalized(name))
                                .filter(column -> column.kind() == Kind.ID)
                                .isEmpty()
                ? Syntax.FIRST
                : Syntax.SECOND;
    }

    /** -1 for a column that it does not have. */
    public int placeOf(String name) {
        return places.getOrDefault(name, -1);
    }

    public boolean isDerived(String name) {
        return column(name).filter(column -> column.reading().derived()).isPresent();
    }

    public Optional<Column> column(String name) {
        return Optional.ofNullable(places.get(name)).map(columns::get);
    }

    /** The same schema, in which a column that gave features has a role that gives none. It keeps its place, and so do all others. */
    public Schema withRole(String name, Kind role) {
        // A net keeps the inputs that a history had.
        return with(column(name)
                .map(Column::reading)
                .filter(reading -> reading.length() > 0)
                .map(Column.of(name, role)::read)
                .orElse(Column.of(name, role)));
    }

    /** With this column in place of the one that has its name. */
    public Schema with(Column changed) {
        return withColumns(columns.stream()
                .map(column -> column.name().equals(changed.name()) ? changed : column)
                .toList());
    }

    public String toJson() {
        // A schema that a warm start takes over unchanged keeps its text.
        int version = syntax == Syntax.FIRST && columns.stream().allMatch(Column::suitsFirstVersion)
                ? 1
                : columns.stream().allMatch(column -> column.reading().owner().isEmpty()) ? 2 : 3;
        version = columns.stream().anyMatch(column -> column.reading().derived()) ? 4 : version;
        version = closed || columns.stream().anyMatch(column -> column.kind() == Kind.RESERVED) ? VERSION : version;
        ObjectNode schema = JSON.createObjectNode().put("version", version).put("sampled", sampled);
        if (syntax == Syntax.SECOND) {
            schema.put("syntax", 2);
        }
        if (closed) {
            schema.put("closed", true);
        }
        ArrayNode list = schema.putArray("columns");
        for (Column column : columns) {
            ObjectNode entry = list.addObject()
                    .put("name", column.name())
                    .put("kind", column.kind().name().toLowerCase(Locale.ROOT));
            if (column.spelling() != 0) {
                entry.put("spelling", String.valueOf(column.spelling()));
            }
            if (column.spread() > 0) {
                entry.put("center", column.center()).put("spread", column.spread());
            }
            if (column.rare()) {
                entry.put("rare", true);
            }
            if (column.isUsual()) {
                entry.put("usual", column.usual());
            }
            column.reading().writeTo(entry);
        }
        return schema.toString();
    }

    public static Schema fromJson(String json) {
        try {
            JsonNode schema = JSON.readTree(json);
            int version = schema.required("version").asInt();
            if (version < 1 || version > VERSION) {
                throw new BadInputException("The schema has version " + schema.get("version")
                        + ", but this release reads versions up to " + VERSION + ". Upgrade flink-ps.");
            }
            List<Column> columns = new ArrayList<>();
            for (JsonNode entry : schema.required("columns")) {
                columns.add(new Column(
                        entry.required("name").asText(),
                        Kind.valueOf(entry.required("kind").asText().toUpperCase(Locale.ROOT)),
                        (entry.path("spelling").asText() + "\0").charAt(0),
                        entry.path("center").asDouble(),
                        entry.path("spread").asDouble(),
                        entry.path("rare").asBoolean(),
                        entry.path("usual").asDouble(),
                        Reading.of(entry)));
            }
            return new Schema(
                    columns,
                    schema.required("sampled").asBoolean(),
                    schema.path("syntax").asInt() == 2 ? Syntax.SECOND : Syntax.FIRST,
                    schema.path("closed").asBoolean());
        } catch (BadInputException e) {
            throw e;
        } catch (JsonProcessingException | IllegalArgumentException e) {
            throw new BadInputException("The schema is damaged: it is not as train saves it.", e);
        }
    }

    /** The field of each cross. Those for which no place is reserved follow the columns. */
    public int[] fieldsOf(List<List<String>> crosses) {
        int[] fields = new int[crosses.size()];
        for (int cross = 0, next = columns.size(); cross < fields.length; cross++) {
            int place = placeOf(reservedFor(crosses.get(cross)));
            fields[cross] = place >= 0 ? place : next++;
        }
        return fields;
    }

    /** No column has such a name, since blanks around a name do not count. */
    public static String reservedFor(List<String> cross) {
        return " " + String.join(":", cross);
    }
}
