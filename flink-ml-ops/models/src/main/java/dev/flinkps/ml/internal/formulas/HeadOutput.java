package dev.flinkps.ml.internal.formulas;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.updates.LabelMoments;
import dev.flinkps.ml.spec.HeadSpec;
import java.util.Arrays;

/**
 * Turns some of a body's margins into one head's scores, and its label into the errors of those margins. The scores lie where the margins do.
 *
 * <ul>
 *   <li>A binary head has its logit. If it depends on another head, its probability is that one's times its own.
 *   <li>A number counts in the labels' deviation, from their mean.
 *   <li>A class has the logarithm of each class's probability.
 *   <li>An amount has the logit of a label above 0, and that label's size: the mean of such labels, times the exponential of a second margin. The size
 *       is learned by Poisson's loss, under which the predicted sizes add up to the real ones, however skewed those are.
 * </ul>
 *
 * @param name empty for the only head of a model that names none
 * @param number the place of its label, and the key of its moments
 * @param first its first margin
 * @param unitAt the score that holds the labels' deviation for a number, and otherwise their mean
 * @param parent the number of the head that it depends on, or -1
 * @param givenAt the score with that head's logit
 */
public record HeadOutput(
        String name,
        int number,
        HeadSpec.Kind kind,
        int first,
        int margins,
        int unitAt,
        double weight,
        int parent,
        int givenAt,
        boolean isDropped)
        implements Readout {
    private static final double LARGEST_LOG_SIZE = 10;

    /** In expected sizes. Only a label that is absurd beside those so far is larger. */
    private static final double LARGEST_SIZE = 100;

    /** Whether it needs the moments of its labels. */
    boolean hasMoments() {
        return kind != HeadSpec.Kind.CLASS && (kind != HeadSpec.Kind.BINARY || !name.isEmpty());
    }

    /** Whether a label counts towards those, and towards the range of the labels. */
    public boolean measures(float label) {
        return kind == HeadSpec.Kind.AMOUNT ? label > 0 : !Float.isNaN(label);
    }

    private static double sigmoid(double logit) {
        return Loss.LOGISTIC.prediction(logit);
    }

    private static double logSigmoid(double logit) {
        return Math.min(0, logit) - StrictMath.log1p(StrictMath.exp(-Math.abs(logit)));
    }

    /** The heads before it must have their scores. */
    void score(double[] given, double mean, double deviation, double[] scores) {
        scores[unitAt] = kind == HeadSpec.Kind.NUMBER ? deviation : mean;
        if (kind == HeadSpec.Kind.NUMBER) {
            scores[first] = mean + deviation * given[first];
        } else if (kind == HeadSpec.Kind.CLASS) {
            System.arraycopy(given, first, scores, first, margins);
            SoftmaxFormula.normalize(scores, first, first + margins);
        } else if (givenAt < 0) {
            scores[first] = given[first];
        } else {
            double both = Math.min(-Double.MIN_NORMAL, logSigmoid(scores[givenAt]) + logSigmoid(given[first]));
            scores[first] = both - StrictMath.log(-StrictMath.expm1(both));
        }
        if (kind == HeadSpec.Kind.AMOUNT) {
            scores[first + 1] =
                    mean * StrictMath.exp(Math.max(-LARGEST_LOG_SIZE, Math.min(LARGEST_LOG_SIZE, given[first + 1])));
        }
    }

    /** A head that has learned no label above 0 predicts 0. With a window of days, it would otherwise give a half for days. */
    @Override
    public double prediction(double[] scores) {
        return switch (kind) {
            case BINARY -> hasMoments() && scores[unitAt] == 0 ? 0 : sigmoid(scores[first]);
            case NUMBER -> scores[first];
            case CLASS -> SoftmaxFormula.largestIn(scores, first, first + margins) - first;
            case AMOUNT -> sigmoid(scores[first]) * scores[first + 1];
        };
    }

    @Override
    public double margin(double[] scores) {
        return scores[first];
    }

    @Override
    public double loss(double[] scores, float label) {
        return switch (kind) {
            case BINARY -> Loss.LOGISTIC.of(scores[first], label);
            case CLASS -> -scores[first + SoftmaxFormula.checkedClass(label, margins)];
            case NUMBER, AMOUNT -> Loss.SQUARED.of(prediction(scores), label);
        };
    }

    public double[] probabilities(double[] scores) {
        return kind == HeadSpec.Kind.CLASS
                ? Arrays.stream(scores, first, first + margins)
                        .map(StrictMath::exp)
                        .toArray()
                : new double[] {1 - prediction(scores), prediction(scores)};
    }

    /** NaN without a head that it depends on, or without that one's label. */
    private float parentLabelIn(SparseExample example) {
        return parent < 0 ? Float.NaN : example.label(parent);
    }

    /** Where the label of the head that it depends on is known, it learns only what follows a 1 there, so its missing labels cannot bias either. */
    private double chanceLoss(double[] scores, float label, float ofParent) {
        if (Float.isNaN(ofParent)) {
            return Loss.LOGISTIC.of(scores[first], label);
        }
        double logChance = Math.min(-Double.MIN_NORMAL, logSigmoid(scores[first]) - logSigmoid(scores[givenAt]));
        return ofParent <= 0 ? 0 : label > 0 ? -logChance : -StrictMath.log(-StrictMath.expm1(logChance));
    }

    /** What training lowers, and 0 without a label. It has no unit, so that the heads can be added up, and it has this head's weight. */
    public double objective(double[] scores, SparseExample example) {
        float label = example.label(number);
        if (Float.isNaN(label)) {
            return 0;
        }
        if (kind == HeadSpec.Kind.NUMBER) {
            double error = LabelMoments.preciseError(scores[first] - label, scores[unitAt]);
            return weight * error * error / 2;
        }
        if (kind == HeadSpec.Kind.CLASS) {
            return weight * loss(scores, label);
        }
        double loss = chanceLoss(scores, label, parentLabelIn(example));
        if (kind == HeadSpec.Kind.AMOUNT && label > 0 && scores[unitAt] > 0) {
            double expected = scores[first + 1] / scores[unitAt];
            double size = sizeOf(label, scores);
            loss += expected - size - size * Math.log(expected / size);
        }
        return weight * loss;
    }

    private double sizeOf(float label, double[] scores) {
        return Math.min(label, LARGEST_SIZE * Math.max(scores[unitAt], scores[first + 1])) / scores[unitAt];
    }

    /**
     * Sets the slopes of the {@link #objective} by its margins, and bounds on their curvatures as {@link Loss#curvature} has them. Both start at 0. The
     * heads after it must have had their turn, since they add to its slope if they depend on it.
     */
    void learn(double[] given, double[] scores, SparseExample example, float[] errors, float[] bends) {
        float label = example.label(number);
        boolean known = !Float.isNaN(label);
        if (kind.hasChance()) {
            float ofParent = parentLabelIn(example);
            errors[first] +=
                    known && Float.isNaN(ofParent) ? Loss.LOGISTIC.slope(scores[first], label, (float) weight) : 0;
            if (givenAt >= 0) {
                double perMiss = errors[first] / Math.max(Double.MIN_NORMAL, sigmoid(-scores[first]));
                errors[givenAt] += (float) (perMiss * sigmoid(-scores[givenAt]));
                errors[first] = (float) (perMiss * sigmoid(-given[first]));
            }
            errors[first] += known && ofParent > 0 ? Loss.LOGISTIC.slope(given[first], label, (float) weight) : 0;
            bends[first] = Math.abs(errors[first]) / 2;
        } else if (known && kind == HeadSpec.Kind.NUMBER) {
            errors[first] = (float) weight * LabelMoments.error(scores[first] - label, scores[unitAt]);
            bends[first] = 2 * (float) weight;
        } else if (known) {
            int right = first + SoftmaxFormula.checkedClass(label, margins);
            for (int at = first; at < first + margins; at++) {
                errors[at] = (float) (weight * (StrictMath.exp(scores[at]) - (at == right ? 1 : 0)));
                bends[at] = Math.abs(errors[at]) / 2;
            }
        }
        if (kind == HeadSpec.Kind.AMOUNT && label > 0 && scores[unitAt] > 0) {
            double expected = scores[first + 1] / scores[unitAt];
            errors[first + 1] = (float) (weight * (expected - sizeOf(label, scores)));
            bends[first + 1] = (float) (weight * (expected + sizeOf(label, scores)));
        }
    }

    /** What an explanation adds up to. The column is that of the predicted class. */
    double explained(double[] given, double[] scores, int column) {
        return kind == HeadSpec.Kind.CLASS
                ? given[first + column]
                : kind == HeadSpec.Kind.BINARY ? scores[first] : prediction(scores);
    }
}
