package dev.flinkps.update;

import java.io.Serializable;

/**
 * Applies a push to a row, on the server that owns it. {@link Updates} has the built-in ones.
 *
 * <p>Keep all that must be remembered in the row's slots: they are checkpointed, rescaled and saved with it. Fields of
 * the function are not.
 */
@FunctionalInterface
public interface UpdateFunction extends Serializable {
    /**
     * Changes the row in place. Called once for each key of a synchronous round, and otherwise of a batch. Setting a value
     * or a slot to NaN or infinity fails the job.
     */
    void update(StoredRow row);

    /** How many floats each row of this width keeps beside its values. */
    default int slots(int width) {
        return 0;
    }

    /**
     * How many of the first slots a saved model keeps, by default all. The others serve one run alone: checkpoints hold them,
     * and after a warm start they are zero.
     */
    default int savedSlots(int width) {
        return slots(width);
    }

    /** Derives the slots, which are zero, from the values of a new row or of one trained by another function. */
    default void initializeSlots(StoredRow row) {}

    /**
     * How many columns a push has after those of the row. A worker can send statistics there, such as how many examples had
     * the key.
     */
    default int extraColumns() {
        return 0;
    }

    /** How several pushes to a key become the one that {@link #update} sees. By default they are summed. */
    default Merge merge() {
        return Merge.SUM;
    }

    /**
     * Says whose slots a stored row holds. A restore under another name is refused; a warm start under another name
     * keeps the values alone. The default is the class name, or "custom" for a lambda or an anonymous class.
     */
    default String name() {
        return getClass().isSynthetic() || getClass().isAnonymousClass()
                ? "custom"
                : getClass().getName();
    }
}
