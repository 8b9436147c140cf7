package dev.flinkps.harness;

import dev.flinkps.update.Merge;
import dev.flinkps.update.StoredRow;
import dev.flinkps.update.UpdateFunction;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Reports what an update function does to one row. It never leaves the replay, so it is never serialized. */
record WatchedUpdate(UpdateFunction function, Watch watch, Supplier<List<ReplayedServer.Arrived>> pushes)
        implements UpdateFunction {
    @Override
    public void update(StoredRow row) {
        if (row.key() != watch.key()) {
            function.update(row);
            return;
        }
        float[] before = columns(row, row::value);
        function.update(row);
        List<ReplayedServer.Arrived> sources = pushes.get();
        watch.updates()
                .accept(
                        new Replay.Update(
                                row.round(),
                                columns(row, row::pushed),
                                before,
                                columns(row, row::value),
                                sources.stream()
                                        .map(ReplayedServer.Arrived::source)
                                        .toList()),
                        sources.stream()
                                .flatMap(push -> push.examples().stream())
                                .toList());
    }

    private static float[] columns(StoredRow row, IntFunction<Float> column) {
        float[] values = new float[row.width()];
        for (int c = 0; c < values.length; c++) {
            values[c] = column.apply(c);
        }
        return values;
    }

    @Override
    public int slots(int width) {
        return function.slots(width);
    }

    @Override
    public int savedSlots(int width) {
        return function.savedSlots(width);
    }

    @Override
    public void initializeSlots(StoredRow row) {
        function.initializeSlots(row);
    }

    @Override
    public Merge merge() {
        return function.merge();
    }

    @Override
    public String name() {
        return function.name();
    }

    @Override
    public int extraColumns() {
        return function.extraColumns();
    }
}
