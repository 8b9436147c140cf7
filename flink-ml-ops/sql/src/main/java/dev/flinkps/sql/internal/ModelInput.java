package dev.flinkps.sql.internal;

import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.TimeType;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/** Flink accepts any column that it could cast to a model's INPUT, but hands it over as it is. */
final class ModelInput {
    private ModelInput() {}

    /**
     * A row's fields get their declared names, and a timestamp is cut to a declared date or time. Numbers keep their own digits, since
     * widening would spell a FLOAT's 0.1 otherwise, and round a long id.
     */
    static @Nullable Object fitted(@Nullable Object cell, LogicalType declared) {
        if (cell instanceof Row row && declared instanceof RowType type) {
            Map<String, @Nullable Object> fields = new LinkedHashMap<>();
            for (int i = 0; i < type.getFieldCount(); i++) {
                fields.put(type.getFields().get(i).getName(), fitted(row.getField(i), type.getTypeAt(i)));
            }
            return fields;
        } else if (cell instanceof Object[] elements && declared instanceof ArrayType type) {
            return Arrays.stream(elements)
                    .map(element -> fitted(element, type.getElementType()))
                    .toList();
        } else if (cell instanceof Map<?, ?> map && declared instanceof MapType type) {
            Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
            map.forEach(
                    (key, value) -> entries.put(fitted(key, type.getKeyType()), fitted(value, type.getValueType())));
            return entries;
        } else if (cell instanceof LocalDateTime time && declared instanceof DateType) {
            return time.toLocalDate();
        } else if (cell instanceof LocalDateTime time && declared instanceof TimeType) {
            return time.toLocalTime();
        }
        return cell;
    }
}
