package dev.flinkps.internal.tables;

import dev.flinkps.internal.check.Check;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Merge;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** What the tables of a plan must be like. */
public final class TableRules {
    private TableRules() {}

    public static List<ParameterTable> listed(ParameterTable[] tables) {
        Check.that(tables.length > 0, "a plan needs a table: list the tables after its worker or program");
        Check.between("the number of tables", tables.length, 1, 1000);
        Set<String> names = new HashSet<>();
        for (ParameterTable table : tables) {
            Check.that(names.add(table.name()), "two tables are named " + table.name());
            Check.that(
                    table.sightingsToAdmit() == 1 || table.update().merge() == Merge.SUM,
                    "admission needs pushes that add up, which those of " + table.name() + " do not");
        }
        return List.of(tables);
    }

    /** For the interfaces in which a push is an array of a row's width. */
    public static void requirePushedWhole(ParameterTable table) {
        Check.that(
                table.update().extraColumns() == 0,
                "the update function of table " + table.name() + " takes extra columns, which only a Worker can push");
    }
}
