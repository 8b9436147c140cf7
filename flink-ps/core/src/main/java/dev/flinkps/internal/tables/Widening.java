package dev.flinkps.internal.tables;

import dev.flinkps.table.ParameterTable;

/** Turns the stored rows of a narrower table into those of one that has {@linkplain ParameterTable#grownFrom grown from it}. */
public final class Widening {
    private Widening() {}

    /**
     * The values, and after them the slots if those carry over.
     *
     * @param cells the stored values, and then the slots that the named update function has left
     */
    public static float[] of(ParameterTable table, float[] cells, int width, String optimizer) {
        ParameterTable.Growth growth = table.growthFrom(width).orElseThrow();
        int slots = table.update().slots(table.width());
        int stored = cells.length - width;
        boolean keepsSlots = optimizer.equals(table.update().name())
                && stored >= growth.at()
                && (stored + growth.count() == slots
                        || stored + growth.count() == table.update().savedSlots(table.width()));
        float[] wider = new float[table.width() + (keepsSlots ? slots : 0)];
        copyAround(growth, cells, 0, width, wider, 0);
        if (keepsSlots) {
            copyAround(growth, cells, width, stored, wider, table.width());
        }
        return wider;
    }

    private static void copyAround(
            ParameterTable.Growth gap, float[] from, int start, int length, float[] to, int place) {
        System.arraycopy(from, start, to, place, gap.at());
        System.arraycopy(from, start + gap.at(), to, place + gap.at() + gap.count(), length - gap.at());
    }
}
