package dev.flinkps.sql.internal;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.learn.Predictor;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** The columns of a model's {@code OUTPUT}: its score, or any of its several heads by their names, and then optionally its version. */
record ModelOutput(List<String> names, List<LogicalTypeRoot> types) implements Serializable {
    static ModelOutput of(ResolvedSchema schema) {
        List<LogicalTypeRoot> types = schema.getColumnDataTypes().stream()
                .map(type -> type.getLogicalType().getTypeRoot())
                .toList();
        if (types.isEmpty()
                || !Set.of(LogicalTypeRoot.DOUBLE, LogicalTypeRoot.FLOAT, LogicalTypeRoot.VARCHAR)
                        .containsAll(types)) {
            throw new ValidationException(
                    "The model's OUTPUT is its score, or that of each head, as a DOUBLE, FLOAT or STRING, and optionally its version as a STRING, but is "
                            + types + ".");
        }
        return new ModelOutput(List.copyOf(schema.getColumnNames()), types);
    }

    /** For each column but that of the version, the number of its head. */
    int[] headsIn(Predictor model) {
        List<String> heads = model.heads().stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .toList();
        int[] numbers = IntStream.range(0, names.size())
                .map(at -> model.hasSeveralHeads()
                        ? heads.indexOf(names.get(at).toLowerCase(Locale.ROOT))
                        : at == 0 ? 0 : -1)
                .toArray();
        int last = numbers.length - 1;
        // Where a head predicts classes, a last STRING may also be that head's name misspelt.
        boolean hasVersion = last > 0
                && numbers[last] < 0
                && types.get(last) == LogicalTypeRoot.VARCHAR
                && (!model.hasSeveralHeads()
                        || names.get(last).toLowerCase(Locale.ROOT).contains("version"));
        int[] scored = Arrays.copyOf(numbers, hasVersion ? last : numbers.length);
        if (Arrays.stream(scored).anyMatch(number -> number < 0)) {
            throw new BadInputException("The model's OUTPUT is "
                    + (model.hasSeveralHeads()
                            ? "any of its heads " + model.heads()
                                    + " by their names, and optionally a STRING called version"
                            : "its score, and optionally its version as a STRING")
                    + ", but it has " + names + ".");
        }
        return scored;
    }

    Object valueOf(int column, float score, Predictor head) {
        return switch (types.get(column)) {
            case DOUBLE -> (Object) SharedModel.widened(score);
            case FLOAT -> (Object) score;
            default -> StringData.fromString(SharedModel.textOf(score, head));
        };
    }
}
