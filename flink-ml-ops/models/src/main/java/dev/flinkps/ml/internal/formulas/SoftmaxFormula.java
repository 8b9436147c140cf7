package dev.flinkps.ml.internal.formulas;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.Scaled;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Rows;
import java.util.Arrays;
import java.util.List;

/** Softmax regression. A row has a weight for each class, and the scores are the logarithms of their probabilities. */
public record SoftmaxFormula(@Override List<ParameterTable> tables, boolean scaled) implements ExampleFormula {
    @Override
    public int scores() {
        return tables.get(0).width();
    }

    @Override
    public void score(SparseExample example, Rows[] rows, int first, double[] scores) {
        Arrays.setAll(scores, column -> ExampleFormula.margin(example, rows, first, column));
        double largest = scores[(int) prediction(scores)];
        double sum = 0;
        for (double margin : scores) {
            sum += StrictMath.exp(margin - largest);
        }
        double normalizer = largest + StrictMath.log(sum);
        Arrays.setAll(scores, column -> scores[column] - normalizer);
    }

    @Override
    public double prediction(double[] scores) {
        int best = 0;
        for (int column = 1; column < scores.length; column++) {
            best = scores[column] > scores[best] ? column : best;
        }
        return best;
    }

    @Override
    public double loss(double[] scores, float label) {
        if (label != Math.rint(label) || label < 0 || label >= scores.length) {
            throw new BadInputException(
                    "A label is " + label + ", but the classes are 0 to " + (scores.length - 1) + ".");
        }
        return -scores[(int) label];
    }

    @Override
    public void learn(SparseExample example, Rows[] rows, int first, double[] scores, float labelSize) {
        for (int column = 0; column < scores.length; column++) {
            double error = StrictMath.exp(scores[column]) - (column == (int) example.label() ? 1 : 0);
            ExampleFormula.push(example, rows, first, column, (float) (example.weight() * error));
        }
        if (scaled) {
            Scaled.pushSizes(example, 1, rows, first, tables);
        }
    }
}
