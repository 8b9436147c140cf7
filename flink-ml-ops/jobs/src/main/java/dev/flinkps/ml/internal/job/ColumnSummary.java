package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.spec.ColumnSettings.FEEDBACK;

import dev.flinkps.ml.data.RecordFormat;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Puts a schema into a few lines. */
final class ColumnSummary {
    private static final int NAMES_SHOWN = 40;

    private ColumnSummary() {}

    static List<String> of(RecordFormat format) {
        List<RecordFormat.Field> fields = format.fields();
        List<String> lines = new ArrayList<>(fields.isEmpty() ? List.of() : List.of("Columns:"));
        fields.stream()
                .filter(field -> !field.kind().equals("unused"))
                .collect(Collectors.groupingBy(
                        RecordFormat.Field::kind,
                        LinkedHashMap::new,
                        Collectors.mapping(
                                field -> field.name().isEmpty() ? "(no name)" : field.name(), Collectors.toList())))
                .forEach((kind, names) -> lines.add("  " + kind + ": "
                        + String.join(", ", names.subList(0, Math.min(NAMES_SHOWN, names.size())))
                        + (names.size() > NAMES_SHOWN ? ", and " + (names.size() - NAMES_SHOWN) + " more" : "")));
        format.sharing()
                .forEach(shared -> lines.add("  " + fields.get(shared.field()).name() + " shares the embeddings of "
                        + fields.get(shared.owner()).name()
                        + (shared.length() > 0 ? ", and keeps its newest " + shared.length() : "")));
        if (!format.heads().isEmpty()) {
            lines.add(format.heads().stream()
                    .filter(head -> !head.isDropped())
                    .map(head -> head.name()
                            + head.kind()
                                    .map(kind -> " (" + kind.name().toLowerCase(Locale.ROOT) + ")")
                                    .orElse(""))
                    .collect(Collectors.joining(", ", "Heads: ", ".")));
        }
        if (format.spec().has(FEEDBACK)) {
            lines.add("The user: " + namesOf(format.userFields(), fields) + ". The item: "
                    + namesOf(format.itemFields(), fields) + ".");
        }
        return lines;
    }

    private static String namesOf(List<Integer> numbers, List<RecordFormat.Field> fields) {
        return numbers.stream().map(field -> fields.get(field).name()).collect(Collectors.joining(", "));
    }
}
