package dev.flinkps.ml.learn;

import dev.flinkps.ml.data.Ratings;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The models that a {@link Learner} trains. */
public enum ModelKind {
    /** Logistic regression. Labels are 1 and 0, and it predicts the probability of 1. */
    LOGISTIC,
    /** Least squares. Its loss is the squared error. */
    LINEAR,
    /** Softmax regression. Labels and predictions are classes, numbered from 0. */
    SOFTMAX,
    /** Passive-aggressive classification (PA-I). Labels and predictions are 1 and 0, and its loss is the hinge loss. */
    PA,
    /** A factorization machine: as {@link #LOGISTIC}, with a factorized weight for each pair of features. */
    FM,
    /** Biased matrix factorization, of examples from {@link Ratings}. Its loss is the squared error. */
    MF,
    /** A field-aware factorization machine: as {@link #FM}, and a feature has other factors for each field that it is paired with. */
    FFM,
    /** DeepFM: a factorization machine and a perceptron, which share their embeddings. */
    DEEPFM,
    /** DCN-V2: cross layers and a perceptron over the fields' embeddings. */
    DCN,
    /** As {@link #FM}, for labels that are numbers. Its loss is the squared error. */
    FM_REGRESSION,
    /** As {@link #FFM}, for labels that are numbers. */
    FFM_REGRESSION,
    /** As {@link #DEEPFM}, for labels that are numbers. */
    DEEPFM_REGRESSION,
    /** As {@link #DCN}, for labels that are numbers. */
    DCN_REGRESSION,
    /** Two towers, from pairs of a user and an item with a label above 0. It predicts their cosine, from -1 to 1. */
    TWO_TOWER;

    private static final String REGRESSION = "_REGRESSION";

    /** Its name in the command line and in a model's properties, such as two-tower. */
    public String id() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** The kind with this {@link #id}, in any case. */
    public static Optional<ModelKind> named(String id) {
        return Arrays.stream(values())
                .filter(kind -> kind.id().equalsIgnoreCase(id.replace('_', '-')))
                .findAny();
    }

    /** For a regression with embeddings, the same model for labels 1 and 0. Any other kind stays as it is. */
    public ModelKind forClicks() {
        return switch (this) {
            case FM_REGRESSION -> FM;
            case FFM_REGRESSION -> FFM;
            case DEEPFM_REGRESSION -> DEEPFM;
            case DCN_REGRESSION -> DCN;
            default -> this;
        };
    }

    /** The same model for labels that are numbers, if there is one. */
    public Optional<ModelKind> forNumbers() {
        return isRegression() ? Optional.of(this) : named(name() + REGRESSION);
    }

    /** Whether labels are numbers, not classes. */
    public boolean isRegression() {
        return this == LINEAR || this == MF || forClicks() != this;
    }

    /** Whether labels are 1 and 0. */
    public boolean isBinary() {
        return hasClasses() && this != SOFTMAX;
    }

    /** Whether labels are two or more classes. */
    public boolean hasClasses() {
        return !isRegression() && this != TWO_TOWER;
    }

    /** Whether the loss is the negative logarithm of the label's probability. */
    public boolean hasLogLoss() {
        return hasClasses() && this != PA;
    }

    /** Whether its rows have factors, whose number is the rank. */
    public boolean hasRank() {
        return this == FM || this == MF || hasEmbeddings();
    }

    /** Whether its factors are learned as embeddings: without scaling, and by default with one Adagrad sum for each row. */
    public boolean hasEmbeddings() {
        return hasFields() || this == FM_REGRESSION;
    }

    /** Whether it must be {@linkplain Learner#withFields told the fields} of its examples. */
    public boolean hasFields() {
        return hasNet() || forClicks() == FFM || this == TWO_TOWER;
    }

    /** Whether it has hidden layers. */
    public boolean hasNet() {
        return forClicks() == DEEPFM || forClicks() == DCN;
    }

    /** Whether a {@link Recommender} takes it. */
    public boolean recommends() {
        return this == MF || this == TWO_TOWER;
    }

    /** The optimizer that suits it. */
    public Optimizer defaultOptimizer() {
        return hasEmbeddings() ? Optimizer.ADAGRAD : Optimizer.FTRL;
    }

    /** Passes over the data that suit the other defaults. */
    public int defaultEpochs() {
        return switch (this) {
            case LOGISTIC -> 1;
            case SOFTMAX, TWO_TOWER -> 10;
            case LINEAR -> 30;
            case MF -> 20;
            default -> 5;
        };
    }
}
