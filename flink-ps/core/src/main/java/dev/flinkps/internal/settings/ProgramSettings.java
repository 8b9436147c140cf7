package dev.flinkps.internal.settings;

import dev.flinkps.data.BadInputException;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Consistency;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.TreeSet;

/** The settings that {@link dev.flinkps.kv.KVPlan} collects and documents. Tables are known by name. */
public final class ProgramSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    public Consistency consistency = Consistency.async();
    public long seed;
    public final TreeSet<String> halfPrecision = new TreeSet<>();
    public final TreeMap<String, Float> thresholds = new TreeMap<>();
    public final TreeMap<String, Integer> hotRows = new TreeMap<>();
    /** Zero for none. */
    public long barrierTimeoutMillis;

    public int journalBytes = 64 << 20;

    public final ArrayList<ParameterTable> tables;
    private final HashMap<String, Integer> indexes = new HashMap<>();

    public ProgramSettings(List<ParameterTable> tables) {
        this.tables = new ArrayList<>(tables);
        tables.forEach(table -> indexes.put(table.name(), indexes.size()));
    }

    public ProgramSettings copy() {
        ProgramSettings copy = new ProgramSettings(tables);
        copy.consistency = consistency;
        copy.seed = seed;
        copy.halfPrecision.addAll(halfPrecision);
        copy.thresholds.putAll(thresholds);
        copy.hotRows.putAll(hotRows);
        copy.barrierTimeoutMillis = barrierTimeoutMillis;
        copy.journalBytes = journalBytes;
        return copy;
    }

    public int indexOf(ParameterTable table) {
        Integer index = indexes.get(table.name());
        if (index == null) {
            throw new BadInputException("The KVPlan does not list table " + table.name() + ".");
        }
        ParameterTable listed = tables.get(index);
        if (listed.width() != table.width() || !listed.rows().equals(table.rows())) {
            throw new BadInputException("The KVPlan lists a table " + table.name() + " of another size.");
        }
        return index;
    }
}
