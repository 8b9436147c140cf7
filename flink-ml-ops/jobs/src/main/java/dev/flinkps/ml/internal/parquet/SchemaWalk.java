package dev.flinkps.ml.internal.parquet;

import dev.flinkps.ml.internal.parquet.Column.Enclosure;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.Syntax;
import dev.flinkps.ml.internal.table.TableRow;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type.Repetition;

/** Finds the columns in a footer's schema, a tree that is stored depth first. The fields that only wrap a list or a map give no name. */
final class SchemaWalk {
    static final int MAX_NAME_CHARS = 1024;

    /** A list or a map takes two levels. */
    private static final int MAX_DEPTH = 64;

    private record Place(
            String name, int repetition, int definition, int elementDefinition, int depth, List<Enclosure> enclosures) {
        Place inside(SchemaElement field) {
            FieldRepetitionType kind = field.getRepetition_type();
            return new Place(
                    name,
                    repetition + (kind == FieldRepetitionType.REPEATED ? 1 : 0),
                    definition + (kind == FieldRepetitionType.REQUIRED ? 0 : 1),
                    kind == FieldRepetitionType.REPEATED ? definition + 1 : elementDefinition,
                    depth + 1,
                    enclosures);
        }

        Place named(String field) {
            return new Place(
                    depth == 0 ? field : name + "." + field,
                    repetition,
                    definition,
                    elementDefinition,
                    depth,
                    enclosures);
        }

        Place behindKey(int keys) {
            Enclosure map = new Enclosure(name, keys, repetition, definition);
            return new Place(
                    "",
                    repetition,
                    definition,
                    elementDefinition,
                    depth,
                    Stream.concat(enclosures.stream(), Stream.of(map)).toList());
        }
    }

    private final ParquetFile file;
    private final List<Column> columns = new ArrayList<>();
    private final Schema schema;
    private int next;

    private SchemaWalk(ParquetFile file, Schema schema) {
        this.schema = schema;
        this.file = file;
    }

    static List<Column> columnsOf(ParquetFile file, Schema schema) {
        SchemaWalk walk = new SchemaWalk(file, schema);
        walk.struct(walk.take(), new Place("", 0, 0, 0, 0, List.of()));
        file.check(walk.next == file.schema().size(), "its schema is no tree");
        return walk.columns;
    }

    private SchemaElement peek() {
        file.check(next < file.schema().size(), "its schema is no tree");
        return file.schema().get(next);
    }

    private SchemaElement take() {
        SchemaElement element = peek();
        file.check(next == 0 || element.isSetRepetition_type(), "a field is neither required nor optional");
        next++;
        return element;
    }

    private void field(Place outside) {
        SchemaElement field = take();
        Place place = outside.inside(field);
        content(field, field.getRepetition_type() == FieldRepetitionType.REPEATED ? asElement(field, place) : place);
    }

    private static Place asElement(SchemaElement element, Place place) {
        return isLeaf(element) ? place : place.behindKey(Enclosure.BY_INDEX);
    }

    private void content(SchemaElement field, Place place) {
        if (place.depth > MAX_DEPTH || place.name.length() > MAX_NAME_CHARS) {
            throw file.refusal("has a field past the limit of " + MAX_DEPTH + " levels, or of " + MAX_NAME_CHARS
                    + " characters in its name.");
        }
        if (isLeaf(field)) {
            leaf(field, place, false);
        } else if (isList(field)) {
            list(field, place);
        } else if (isMap(field)) {
            map(field, place);
        } else {
            struct(field, place);
        }
    }

    private void struct(SchemaElement group, Place place) {
        for (int i = 0; i < group.getNum_children(); i++) {
            field(place.named(peek().getName()));
        }
    }

    private SchemaElement takeRepeatedChild(SchemaElement group) {
        SchemaElement child = take();
        file.check(
                group.getNum_children() == 1 && child.getRepetition_type() == FieldRepetitionType.REPEATED,
                "a list or a map does not repeat");
        return child;
    }

    private void list(SchemaElement list, Place place) {
        SchemaElement repeated = takeRepeatedChild(list);
        // The format's rules for lists of two levels, where the repeated field is itself the element.
        boolean isElement = repeated.getNum_children() != 1
                || peek().getRepetition_type() == FieldRepetitionType.REPEATED
                || repeated.getName().equals("array")
                || repeated.getName().equals(list.getName() + "_tuple");
        if (isElement) {
            content(repeated, asElement(repeated, place.inside(repeated)));
        } else {
            field(asElement(peek(), place.inside(repeated)));
        }
    }

    private void map(SchemaElement map, Place place) {
        SchemaElement pair = takeRepeatedChild(map);
        Place inPair = place.inside(pair);
        if (pair.getNum_children() == 1) {
            // Keys without values are a list.
            field(asElement(peek(), inPair));
            return;
        }
        file.check(pair.getNum_children() == 2, "a map does not hold pairs");
        SchemaElement key = take();
        if (!isLeaf(key) || key.getRepetition_type() == FieldRepetitionType.REPEATED) {
            throw file.refusal("has a map whose keys are not single values.");
        }
        Place behindKey = inPair.behindKey(columns.size());
        leaf(key, behindKey.inside(key), true);
        field(behindKey);
    }

    private void leaf(SchemaElement field, Place place, boolean isKey) {
        if (columns.size() == TableRow.MAX_COLUMNS) {
            throw file.refusal("has more than the limit of " + TableRow.MAX_COLUMNS + " columns.");
        }
        Type type = field.getType();
        file.check(type != Type.FIXED_LEN_BYTE_ARRAY || field.getType_length() > 0, "a field has no length");
        PrimitiveTypeName stored =
                type == Type.BYTE_ARRAY ? PrimitiveTypeName.BINARY : PrimitiveTypeName.valueOf(type.name());
        ColumnDescriptor descriptor = new ColumnDescriptor(
                new String[] {place.name},
                new PrimitiveType(Repetition.OPTIONAL, stored, field.getType_length(), place.name),
                place.repetition,
                place.definition);
        Syntax syntax = place.enclosures.isEmpty() ? schema.syntaxOf(place.name) : schema.syntax();
        columns.add(new Column(
                columns.size(),
                type,
                descriptor,
                Spellings.of(field, syntax),
                place.enclosures,
                place.name,
                place.elementDefinition,
                isKey));
    }

    private static boolean isLeaf(SchemaElement field) {
        return field.getNum_children() == 0 && field.isSetType();
    }

    private static boolean isList(SchemaElement field) {
        return field.getConverted_type() == ConvertedType.LIST
                || (field.isSetLogicalType() && field.getLogicalType().isSetLIST());
    }

    private static boolean isMap(SchemaElement field) {
        return field.getConverted_type() == ConvertedType.MAP
                || field.getConverted_type() == ConvertedType.MAP_KEY_VALUE
                || (field.isSetLogicalType() && field.getLogicalType().isSetMAP());
    }
}
