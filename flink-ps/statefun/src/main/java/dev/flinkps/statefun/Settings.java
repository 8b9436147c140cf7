package dev.flinkps.statefun;

import dev.flinkps.data.BadInputException;
import dev.flinkps.publish.Scorer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Partitioner;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/** What {@link ParameterFunctions} collects and documents. */
record Settings(
        List<ParameterTable> tables, int shards, long seed, Function<Map<String, String>, Scorer<String, ?>> scorers) {
    ParameterTable table(String name) {
        return tables.stream()
                .filter(table -> table.name().equals(name))
                .findAny()
                .orElseThrow(() -> new BadInputException("There is no table \"" + name + "\", only "
                        + tables.stream().map(ParameterTable::name).toList() + "."));
    }

    /** The count is part of the id, so that another count cannot meet rows that were placed for this one. */
    String idOf(int shard) {
        return shard + "/" + shards;
    }

    Map<String, TableRows> byShard(TableRows rows) {
        Map<String, TableRows> parts = new TreeMap<>();
        rows.forEach((table, key, values) -> parts.computeIfAbsent(
                        idOf(Partitioner.hash().shard(key, shards)), unused -> new TableRows())
                .put(table, key, values));
        return parts;
    }
}
