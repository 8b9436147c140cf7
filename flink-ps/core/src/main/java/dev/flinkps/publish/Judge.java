package dev.flinkps.publish;

import dev.flinkps.worker.Request;
import java.io.Serializable;
import java.util.Map;

/**
 * Measures versions on data that training does not learn, for a {@link Gate}. It travels with the job to one task, which holds only
 * the rows that it requests.
 */
public interface Judge extends Serializable {
    /** The figure by which versions are compared. Lower is better. */
    String LOSS = "loss";

    /** Names every row that {@link #measure} may read. It is called once, while the job is built. */
    void request(Request request);

    /**
     * The figures of a version by their names, with {@link #LOSS} among them. The version is held back if one is not finite, or if
     * this throws.
     */
    Map<String, Double> measure(ModelView version);

    /** Identifies the data and the kind of loss in a few words. Losses are compared only while it stays the same. */
    String fingerprint();
}
