package dev.flinkps.ml.internal.formulas;

import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Tensor;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A tensor that may have gained rows and columns. Its blocks lie on different servers, which could not cut them anew in a restore. So the first
 * <em>piece</em> stays the table that it was, and each step of growth adds a flat one with the new cells, row by row. New columns come before a layer's
 * bias, and start at zero in the old rows, so that they have no effect yet.
 *
 * @param shapes the rows and the columns that it had with each piece
 * @param biases 1 if its last column is a bias, and otherwise 0
 */
public record GrownTensor(List<ParameterTable> pieces, List<List<Integer>> shapes, int biases) implements Serializable {
    private interface Run {
        void copy(int inPiece, int inWhole, int length);
    }

    /** The stages are the tensor as it has been, oldest first. The last step applies to each piece. */
    public static GrownTensor of(List<ParameterTable> stages, boolean hasBias, UnaryOperator<ParameterTable> last) {
        List<ParameterTable> pieces = new ArrayList<>(List.of(last.apply(stages.get(0))));
        List<List<Integer>> shapes = new ArrayList<>(List.of(stages.get(0).shape()));
        for (ParameterTable stage : stages) {
            List<Integer> before = shapes.get(shapes.size() - 1);
            if (!stage.shape().equals(before)) {
                pieces.add(last.apply(pieceOf(stage, before, pieces.size())));
                shapes.add(stage.shape());
            }
        }
        return new GrownTensor(List.copyOf(pieces), List.copyOf(shapes), hasBias ? 1 : 0);
    }

    private static ParameterTable pieceOf(ParameterTable whole, List<Integer> before, int number) {
        int columns = whole.shape().get(1);
        int earlierCells = before.get(0) * before.get(1);
        int inOldRows = before.get(0) * columns;
        ParameterTable piece = ParameterTable.dense(
                whole.name() + ".grown" + number, whole.shape().get(0) * columns - earlierCells);
        long width = piece.width();
        return piece.initializedBy((block, column, random) -> {
            long place = earlierCells + block * width + column;
            return place < inOldRows
                    ? 0
                    : whole.initializer().value(place / whole.width(), (int) (place % whole.width()), random);
        });
    }

    private void forEachRun(int piece, Run run) {
        int wholeColumns = shapes.get(shapes.size() - 1).get(1);
        int weights = shapes.get(piece).get(1) - biases;
        for (int row = 0, at = 0; row < shapes.get(piece).get(0); row++) {
            boolean isNew = piece == 0 || row >= shapes.get(piece - 1).get(0);
            int from = isNew ? 0 : shapes.get(piece - 1).get(1) - biases;
            run.copy(at, row * wholeColumns + from, weights - from);
            at += weights - from;
            if (isNew) {
                run.copy(at, (row + 1) * wholeColumns - biases, biases);
                at += biases;
            }
        }
    }

    /** In row-major order, from the pulled pieces. */
    float[] values(List<Tensor> pulled) {
        if (pieces.size() == 1) {
            return pulled.get(0).values();
        }
        float[] whole = new float[pulled.stream().mapToInt(Tensor::size).sum()];
        for (int piece = 0; piece < pieces.size(); piece++) {
            float[] own = pulled.get(piece).values();
            forEachRun(piece, (inPiece, inWhole, length) -> System.arraycopy(own, inPiece, whole, inWhole, length));
        }
        return whole;
    }

    void push(float[] whole, List<Tensor> pulled) {
        if (pieces.size() == 1) {
            pulled.get(0).push(whole);
            return;
        }
        for (int piece = 0; piece < pieces.size(); piece++) {
            float[] own = new float[pulled.get(piece).size()];
            forEachRun(piece, (inPiece, inWhole, length) -> System.arraycopy(whole, inWhole, own, inPiece, length));
            pulled.get(piece).push(own);
        }
    }
}
