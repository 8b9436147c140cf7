package dev.flinkps.ml.learn;

import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.internal.design.Body;
import dev.flinkps.ml.internal.design.Defaults;
import dev.flinkps.ml.internal.design.Head;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The models that a {@link Learner} trains. Each names a body, which combines the features, and a head, which has the label and the loss. */
public enum ModelKind {
    /** Logistic regression. Labels are 1 and 0, and it predicts the probability of 1. */
    LOGISTIC(Body.LINEAR, Head.BINARY),
    /** Least squares. Its loss is the squared error. */
    LINEAR(Body.LINEAR, Head.NUMBER),
    /** Softmax regression. Labels and predictions are classes, numbered from 0. */
    SOFTMAX(Body.LINEAR, Head.CLASSES),
    /** Passive-aggressive classification (PA-I). Labels and predictions are 1 and 0, and its loss is the hinge loss. */
    PA(Body.LINEAR, Head.HINGE),
    /** A factorization machine: as {@link #LOGISTIC}, with a factorized weight for each pair of features. */
    FM(Body.FM, Head.BINARY),
    /** Biased matrix factorization, of examples from {@link Ratings}. Its loss is the squared error. */
    MF(Body.MF, Head.NUMBER),
    /** A field-aware factorization machine: as {@link #FM}, and a feature has other factors for each field that it is paired with. */
    FFM(Body.FFM, Head.BINARY),
    /** DeepFM: a factorization machine and a perceptron, which share their embeddings. */
    DEEPFM(Body.DEEPFM, Head.BINARY),
    /** DCN-V2: cross layers and a perceptron over the fields' embeddings. */
    DCN(Body.DCN, Head.BINARY),
    /** As {@link #FM}, for labels that are numbers. Its loss is the squared error. */
    FM_REGRESSION(Body.FM, Head.NUMBER),
    /** As {@link #FFM}, for labels that are numbers. */
    FFM_REGRESSION(Body.FFM, Head.NUMBER),
    /** As {@link #DEEPFM}, for labels that are numbers. */
    DEEPFM_REGRESSION(Body.DEEPFM, Head.NUMBER),
    /** As {@link #DCN}, for labels that are numbers. */
    DCN_REGRESSION(Body.DCN, Head.NUMBER),
    /** Two towers, from pairs of a user and an item with a label above 0. It predicts their cosine, from -1 to 1. */
    TWO_TOWER(Body.TOWERS, Head.RETRIEVAL);

    private final Body body;
    private final Head head;

    ModelKind(Body body, Head head) {
        this.body = body;
        this.head = head;
    }

    /** Its type is internal, and may change. */
    public Body body() {
        return body;
    }

    /** Its type is internal, and may change. */
    public Head head() {
        return head;
    }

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

    /** The same body for labels that are numbers, if there is such a model. */
    public Optional<ModelKind> forNumbers() {
        return Arrays.stream(values())
                .filter(kind -> kind.body == body && kind.isRegression())
                .findAny();
    }

    /** Whether labels are numbers, not classes. */
    public boolean isRegression() {
        return head.isRegression();
    }

    /** Whether labels are 1 and 0. */
    public boolean isBinary() {
        return head.isBinary();
    }

    /** Whether labels are two or more classes. */
    public boolean hasClasses() {
        return head.hasClasses();
    }

    /** Whether the loss is the negative logarithm of the label's probability. */
    public boolean hasLogLoss() {
        return head.hasLogLoss();
    }

    /** Whether it predicts the probability of the label 1. */
    public boolean predictsClicks() {
        return head == Head.BINARY;
    }

    /** Whether it predicts one of any number of classes. */
    public boolean hasManyClasses() {
        return head == Head.CLASSES;
    }

    /** Whether it predicts 1 or 0 without a probability, and has its own update rule. */
    public boolean hasHingeLoss() {
        return head == Head.HINGE;
    }

    /** Whether it learns from positive pairs of a user and an item, with the batch's other items as negatives. */
    public boolean retrieves() {
        return head == Head.RETRIEVAL;
    }

    /** Whether it is least squares on a weight for each feature. */
    public boolean isLeastSquares() {
        return isRegression() && !hasRank();
    }

    /** Whether its examples come from {@link Ratings}. */
    public boolean takesRatings() {
        return body.has(Body.Trait.RATINGS);
    }

    /** Whether its rows have factors, whose number is the rank. */
    public boolean hasRank() {
        return body.has(Body.Trait.FACTORS);
    }

    /** Whether its factors are learned as embeddings: without scaling, and by default with one Adagrad sum for each row. */
    public boolean hasEmbeddings() {
        return body.hasEmbeddings(head);
    }

    /** Whether it must be {@linkplain Learner#withFields told the fields} of its examples. */
    public boolean hasFields() {
        return body.has(Body.Trait.FIELDS);
    }

    /** Whether it has hidden layers. */
    public boolean hasNet() {
        return body.has(Body.Trait.HIDDEN_LAYERS);
    }

    /** Whether a {@link Recommender} takes it. */
    public boolean recommends() {
        return body.has(Body.Trait.RECOMMENDS);
    }

    /** The optimizer that suits it. */
    public Optimizer defaultOptimizer() {
        return hasEmbeddings() ? Optimizer.ADAGRAD : Optimizer.FTRL;
    }

    /** Passes over the data that suit the other defaults. */
    public int defaultEpochs() {
        return body.epochs(head);
    }

    Defaults defaults() {
        return new Defaults(body, head);
    }
}
