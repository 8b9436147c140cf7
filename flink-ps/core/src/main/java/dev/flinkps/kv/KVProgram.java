package dev.flinkps.kv;

import java.io.Serializable;

/**
 * What each worker runs, from top to bottom.
 *
 * <p>After a failure it runs again from the top. Up to the point of the checkpoint, its calls to the store have no
 * effect and return what they returned before, and finished {@link KVStore#rounds} are skipped. So it must make the same
 * calls when it gets the same answers: seed its random numbers, and do not branch on the clock.
 *
 * @param <O> an output, or {@code Void}
 */
@FunctionalInterface
public interface KVProgram<O> extends Serializable {
    void run(KVStore<O> store) throws Exception;
}
