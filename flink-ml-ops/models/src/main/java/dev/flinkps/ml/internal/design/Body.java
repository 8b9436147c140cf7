package dev.flinkps.ml.internal.design;

import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.nets.CrossNet;
import dev.flinkps.ml.internal.nets.FieldPairs;
import dev.flinkps.ml.internal.nets.Net;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How a model combines an example's features. By default a body is embeddings under its {@link #net}. */
public enum Body {
    /** A weight for each feature. */
    LINEAR(0, 0, Trait.DAMPED) {
        @Override
        Formula formula(Assembly parts) {
            return parts.onWeights();
        }
    },
    /** The weights, and a factorized weight for each pair of features. */
    FM(0.003, 5, Trait.DAMPED, Trait.FACTORS, Trait.PAIRS) {
        /** Scaled factors are learned only for clicks. */
        @Override
        public boolean hasEmbeddings(Head head) {
            return head != Head.BINARY;
        }

        @Override
        Formula formula(Assembly parts) {
            return hasEmbeddings(parts.head()) ? super.formula(parts) : parts.factorizationMachine();
        }
    },
    /** The product of a user's and an item's factors, and a bias for each. */
    MF(0.1, 20, Trait.FACTORS, Trait.RECOMMENDS, Trait.RATINGS) {
        @Override
        Formula formula(Assembly parts) {
            return parts.matrixFactorization();
        }
    },
    /** The weights, and pairs whose factors depend on the other feature's field. */
    FFM(0.003, 5, Trait.DAMPED, Trait.FACTORS, Trait.FIELDS, Trait.FACTORS_PER_FIELD) {
        @Override
        Net net(Architecture shape) {
            return new FieldPairs();
        }
    },
    /** A factorization machine and a perceptron, which share their embeddings. */
    DEEPFM(0.003, 5, Trait.DAMPED, Trait.FACTORS, Trait.FIELDS, Trait.HIDDEN_LAYERS, Trait.PAIRS) {
        @Override
        Net net(Architecture shape) {
            return shape.stack();
        }
    },
    /** The weights, and cross layers and a perceptron over the embeddings. */
    DCN(0.003, 5, Trait.DAMPED, Trait.FACTORS, Trait.FIELDS, Trait.HIDDEN_LAYERS, Trait.CROSS_LAYERS) {
        @Override
        Net net(Architecture shape) {
            return new CrossNet(shape.crossLayers(), shape.stack());
        }
    },
    /** The cosine of two sums of embeddings, the user's and the item's. */
    TOWERS(0, 10, Trait.FACTORS, Trait.FIELDS, Trait.RECOMMENDS) {
        @Override
        Formula formula(Assembly parts) {
            return new EmbeddingAssembly(parts).towers();
        }
    };

    /** What the rest of the code asks a body. */
    public enum Trait {
        /** It can push the curvature that damped steps need. */
        DAMPED,
        /** Its rows have factors, whose number is the rank. */
        FACTORS,
        /** A row has other factors for each field. */
        FACTORS_PER_FIELD,
        /** The pairs of a factorization machine add to the margin. */
        PAIRS,
        /** It must be told the fields of its examples. */
        FIELDS,
        HIDDEN_LAYERS,
        CROSS_LAYERS,
        /** It has a vector for each user and for each item. */
        RECOMMENDS,
        /** An example is a user's key and an item's, and nothing else. */
        RATINGS
    }

    private final double l2;
    private final int epochs;

    // Error Prone cannot see that Set.of makes an immutable set.
    @SuppressWarnings("ImmutableEnumChecker")
    private final Set<Trait> traits;

    /** The penalty and the epochs are defaults. With 0 epochs, the head says how many. */
    Body(double l2, int epochs, Trait... traits) {
        this.l2 = l2;
        this.epochs = epochs;
        this.traits = Set.of(traits);
    }

    public boolean has(Trait trait) {
        return traits.contains(trait);
    }

    /** Whether its factors are learned as embeddings: without scaling, and by default with one Adagrad sum for each row. */
    public boolean hasEmbeddings(Head head) {
        return has(Trait.FIELDS);
    }

    public double l2() {
        return l2;
    }

    public int epochs(Head head) {
        return epochs > 0 ? epochs : head.epochsOfWeights();
    }

    /** What takes the fields' embeddings and adds to the margin, if anything does. */
    @Nullable
    Net net(Architecture shape) {
        return null;
    }

    Formula formula(Assembly parts) {
        return new EmbeddingAssembly(parts).formula();
    }
}
