package dev.flinkps.ml.internal.parquet;

import java.util.List;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.Type;

/**
 * A leaf of a file's schema. Each of its entries has two levels. The repetition level is 0 at the start of a row, and
 * otherwise says which list around the leaf goes on. The definition level says how many of the optional or repeated
 * fields around it are there, so that only an entry of the highest level has a value.
 *
 * @param index its place in a row group
 * @param enclosures those around it, from the outermost
 * @param name its name after the key of the last of these, or its whole name if there is none
 * @param elementDefinition the lowest definition level at which the innermost list around it has an element, if only a null
 * @param isKey whether it holds the keys of a map, which name cells and fill none
 */
record Column(
        int index,
        Type type,
        ColumnDescriptor descriptor,
        Spelling spelling,
        List<Enclosure> enclosures,
        String name,
        int elementDefinition,
        boolean isKey) {

    /**
     * A map, or a list of more than single values, whose keys are then 0, 1 and so on. The levels are those of its members.
     *
     * @param name its name after the key of the enclosure around it, or its whole name
     * @param keys the index of the column of its keys, or {@link #BY_INDEX}
     */
    record Enclosure(String name, int keys, int repetition, int definition) {
        static final int BY_INDEX = -1;
    }

    boolean isRepeated() {
        return descriptor.getMaxRepetitionLevel() > 0;
    }

    boolean isList() {
        return descriptor.getMaxRepetitionLevel() > enclosures.size();
    }
}
