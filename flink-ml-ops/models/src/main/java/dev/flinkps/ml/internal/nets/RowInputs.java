package dev.flinkps.ml.internal.nets;

import dev.flinkps.ml.internal.batch.Chunk;

/** Lays out a net's input where some fields, such as histories, are more than their cell's embedding. */
public interface RowInputs {
    /** How many embeddings the net takes. */
    int slots();

    /** The first of them that an input has. */
    int slotOf(int input);

    /** The most that a chunk may have. */
    int rows();

    /** Completes each row's values, which have the embeddings of its cells. */
    void fill(Chunk chunk, float[][] inputs, boolean learns);

    /** Takes the gradient by what it has filled in, and adds to the gradient by the cells' embeddings. The factors are those of {@link CellPass}. */
    void takeBack(Chunk chunk, float[][] inputs, float[][] byInputs, float[][] factors);
}
