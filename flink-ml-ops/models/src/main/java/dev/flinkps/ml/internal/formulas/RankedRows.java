package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.worker.Rows;
import java.util.Arrays;

/** Shows the tables of all ranks as one, by a batch's features. A shorter embedding ends in zeros, and what is pushed to those is dropped. */
final class RankedRows implements Rows {
    private final Rows[] tables;
    private final int[] widths;
    private final int widest;
    private final int[] tableOf;
    private final int[] positionOf;
    private final float[][] reads;
    private final float[][] pushes;

    private RankedRows(EmbeddingFormula formula, ColumnBatch batch, Rows[] tables) {
        this.tables = tables;
        int weights = formula.outputs().margins();
        widths = formula.inputs().widths().stream()
                .mapToInt(width -> weights + width)
                .toArray();
        widest = weights + formula.inputs().width();
        reads = Arrays.stream(widths).mapToObj(float[]::new).toArray(float[][]::new);
        pushes = new float[widths.length][0];
        tableOf = new int[batch.features()];
        positionOf = new int[batch.features()];
        int[] next = new int[widths.length];
        for (int cell = 0, table = 0; cell < batch.cells(); cell++) {
            if (cell == 0 || batch.field(cell) != batch.field(cell - 1)) {
                table = formula.inputs().tableOf(batch.field(cell));
            }
            for (int feature = batch.start(cell); feature < batch.start(cell + 1); feature++) {
                tableOf[feature] = table;
                positionOf[feature] = next[table]++;
            }
        }
    }

    static Rows of(EmbeddingFormula formula, ColumnBatch batch, Rows[] tables) {
        return formula.featureTables() == 1 ? tables[0] : new RankedRows(formula, batch, tables);
    }

    @Override
    public float value(int feature, int column) {
        return column < widths[tableOf[feature]] ? tables[tableOf[feature]].value(positionOf[feature], column) : 0;
    }

    @Override
    public void read(int feature, float[] row) {
        float[] own = reads[tableOf[feature]];
        tables[tableOf[feature]].read(positionOf[feature], own);
        System.arraycopy(own, 0, row, 0, own.length);
        Arrays.fill(row, own.length, row.length, 0);
    }

    @Override
    public void push(int feature, int column, float value) {
        int width = widths[tableOf[feature]];
        if (column < width || column >= widest) {
            tables[tableOf[feature]].push(
                    positionOf[feature], column < width ? column : column - widest + width, value);
        }
    }

    @Override
    public void push(int feature, float[] cells) {
        int table = tableOf[feature];
        int extra = cells.length - widest;
        if (pushes[table].length != widths[table] + extra) {
            pushes[table] = new float[widths[table] + extra];
        }
        System.arraycopy(cells, 0, pushes[table], 0, widths[table]);
        System.arraycopy(cells, widest, pushes[table], widths[table], extra);
        tables[table].push(positionOf[feature], pushes[table]);
    }

    @Override
    public int positionOf(long key) {
        throw new UnsupportedOperationException("its rows are found by position");
    }
}
