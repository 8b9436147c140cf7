package dev.flinkps.ml.internal.nets;

/** A built-in net that takes its inputs as one list, and so can stand beside cross layers. */
public sealed interface Stack extends Net permits Perceptron, Experts {
    /** Counts without making the tensors, which may be too large. */
    double weights(int inputs);

    UnitPass.Layers layers(int inputs);

    @Override
    default Pass open(int fields, int rank) {
        return new UnitPass(fields * rank, outputs(fields, rank), layers(fields * rank));
    }
}
