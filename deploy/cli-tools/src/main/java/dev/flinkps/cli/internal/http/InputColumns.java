package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.score.RecordScorer;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What a model's schema says about the fields of a request. It decides whether a list is one record's value or many records' values. */
final class InputColumns {
    /** What one record has in a field. */
    enum Shape {
        /** A single value, or an object. */
        SINGLE,
        /** A list of single values. */
        LIST,
        /** The model reads the field, but its schema does not say whether it has lists. */
        OPEN,
        /** A list of lists or of objects. */
        NESTED,
        /** The model does not read the field. */
        OTHER
    }

    private static final Set<String> OF_NUMBERS = Set.of("number", "list of numbers");

    private final List<String> names;
    private final Map<String, String> kinds = new HashMap<>();
    private final Map<String, Shape> shapes = new HashMap<>();
    private final Shape ofUnknown;
    private final boolean hasFieldB64;

    InputColumns(RecordScorer scorer) {
        List<RecordFormat.Field> fields = scorer.format().fields();
        boolean ratings = scorer.predictor().kind().takesRatings();
        names = ratings ? List.of("user", "item") : scorer.columns();
        ofUnknown = fields.isEmpty() && scorer.format().isTable() ? Shape.OPEN : Shape.OTHER;
        names.forEach(name -> shapes.put(name, Shape.SINGLE));
        for (RecordFormat.Field field : fields) {
            kinds.put(field.name(), field.kind());
            shapes.put(field.name(), field.holdsLists() ? Shape.LIST : shapeOfKind(field.kind()));
        }
        for (String name : names) {
            // The column "user.city" comes from an object, and "cart.0.sku" from a list.
            String[] path = name.split("\\.", 3);
            if (path.length > 1 && path[1].matches("[0-9]+")) {
                shapes.put(path[0], Shape.NESTED);
            } else if (path.length > 1) {
                shapes.putIfAbsent(path[0], Shape.SINGLE);
            }
        }
        hasFieldB64 = kinds.keySet().stream().anyMatch(name -> ("." + name).endsWith(".b64"));
    }

    private static Shape shapeOfKind(String kind) {
        return switch (kind) {
            case "words or numbers" -> Shape.OPEN;
            case "ignored", "cross" -> Shape.OTHER;
            default -> Shape.SINGLE;
        };
    }

    /** In the order in which a list of values has them. None for a model of lines, or of a table without a schema. */
    List<String> names() {
        return names;
    }

    Shape shapeOf(String field) {
        return shapes.getOrDefault(normalized(field), ofUnknown);
    }

    /** Whether the field may be a map, whose entries in a list are then one record's. */
    boolean mayBeMap(String field) {
        String name = normalized(field);
        return shapeOf(name) == Shape.SINGLE
                && !kinds.containsKey(name)
                && Stream.of(".key", ".value").noneMatch(part -> kinds.containsKey(name + part));
    }

    private static String normalized(String field) {
        return Normalizer.normalize(field.strip(), Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    }

    /** If so, an object with the key "b64" is the model's own data, and no encoded text. */
    boolean hasFieldB64() {
        return hasFieldB64;
    }

    /** Adds each column as a tensor of a TensorFlow signature. */
    void describe(ObjectNode inputs) {
        for (String name : names) {
            addTensor(
                    inputs,
                    name,
                    OF_NUMBERS.contains(kinds.getOrDefault(name, "")) ? "DT_DOUBLE" : "DT_STRING",
                    shapeOf(name) == Shape.LIST ? 2 : 1);
        }
    }

    /** Adds each column as an input of the V2 protocol. */
    void describe(ArrayNode inputs) {
        for (String name : names) {
            ArrayNode shape = inputs.addObject()
                    .put("name", name)
                    .put("datatype", OF_NUMBERS.contains(kinds.getOrDefault(name, "")) ? "FP64" : "BYTES")
                    .putArray("shape")
                    .add(-1);
            if (shapeOf(name) == Shape.LIST) {
                shape.add(-1);
            }
        }
    }

    static void addTensor(ObjectNode tensors, String name, String type, int rank) {
        ArrayNode sizes = tensors.putObject(name)
                .put("name", name)
                .put("dtype", type)
                .putObject("tensor_shape")
                .putArray("dim");
        for (int axis = 0; axis < rank; axis++) {
            sizes.addObject().put("size", "-1");
        }
    }
}
