package dev.flinkps.ml.internal.design;

import dev.flinkps.ml.internal.updates.Steps;
import dev.flinkps.worker.TrainingPlan;
import java.math.BigDecimal;
import java.math.MathContext;

/** The defaults of a body under a head. The command line calls them with what the data shows, and a learner with what it assumes. */
public record Defaults(Body body, Head head) {
    /** It suits synchronous rounds of any size. Much less can diverge. */
    public static final double DAMPING = 0.5;

    /** For sizing batches, where the examples cannot be looked at first. */
    public static final int ASSUMED_FEATURES = 250;

    private static final double HIGHEST_FACTOR_RATE = 0.2;
    private static final double HIGHEST_EMBEDDING_RATE = 0.5;

    private boolean hasEmbeddings() {
        return body.hasEmbeddings(head);
    }

    /** Whether it can take damped steps by this rule. */
    public boolean isDamped(Steps.Rule rule) {
        return body.has(Body.Trait.DAMPED)
                && head.hasMarginLoss()
                && (rule == Steps.Rule.ADAGRAD || (rule == Steps.Rule.FTRL && !hasEmbeddings()));
    }

    /** Whether scaling is a choice. The other models always scale, or never do. */
    public boolean choosesScaling() {
        return !body.has(Body.Trait.FACTORS) && head != Head.HINGE;
    }

    /** The rate of FTRL and Adagrad. */
    public double adaptiveRate() {
        return head == Head.RETRIEVAL ? 0.05 : head.isRegression() && !body.has(Body.Trait.FACTORS) ? 1 : 0.1;
    }

    /**
     * A rate for the factors of examples with so many features. Each feature is in a pair with every other one, so at a fixed rate
     * wide examples would be learned by heart within one pass.
     */
    public double factorRate(double features) {
        return hasEmbeddings() ? embeddingRate(features) : rounded(Math.min(HIGHEST_FACTOR_RATE, 1 / features));
    }

    /** The floor of the embeddings' Adagrad allows three times the rate of other factors. */
    public static double embeddingRate(double features) {
        return rounded(Math.min(HIGHEST_EMBEDDING_RATE, 3 / features));
    }

    private static double rounded(double rate) {
        return new BigDecimal(rate).round(new MathContext(2)).doubleValue();
    }

    /** Whether the {@link #embeddingRate} is the one for Adagrad. */
    public boolean hasEmbeddingRate() {
        return hasEmbeddings() && head.hasMarginLoss();
    }

    /**
     * The most that a damped round moves factors, as a share of their rate. Embeddings have a higher rate than factors, and so take a
     * smaller share of it. Those under a net need longer steps, but these overshoot in large rounds, where every row takes one at once.
     */
    public double factorStep(boolean largeRounds) {
        return !hasEmbeddings() ? 0.25 : body.has(Body.Trait.HIDDEN_LAYERS) && !largeRounds ? 0.4 : 0.04;
    }

    /** The features of an example with so many columns, where none can be counted. A number fills two bins. */
    public static double featuresIn(int columns) {
        return Math.max(1, 2 * columns);
    }

    /** How many times the rank a row's factors are. */
    public int ranksInRow(int fields) {
        return body.has(Body.Trait.FACTORS_PER_FIELD) ? fields : 1;
    }

    /** Makes a plan's batches grow. Those of embeddings never get large, and so may grow with stale reads too. */
    public <I, O> TrainingPlan<I, O> growing(TrainingPlan<I, O> plan, BatchSizes sizes) {
        return hasEmbeddings()
                ? plan.withBatchesGrowing(sizes.first(), sizes.largest())
                : plan.withSynchronousBatchesGrowing(sizes.first(), sizes.largest());
    }

    /** The values are the features of an example, and for embeddings their factors. */
    public BatchSizes batches(double values, int workers, boolean damped) {
        if (hasEmbeddings()) {
            BatchSizes sizes = BatchSizes.forEmbeddings(values, workers, head == Head.RETRIEVAL);
            return damped ? sizes.startingSmall(workers) : sizes;
        }
        return damped ? BatchSizes.forFeatures(values).sharedBy(workers) : BatchSizes.forFeatures(values);
    }
}
