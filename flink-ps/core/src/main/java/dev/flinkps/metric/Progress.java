package dev.flinkps.metric;

import java.io.Serializable;
import java.util.List;

/**
 * What has been learned since training began, through all restores.
 *
 * @param rounds that every worker has completed
 * @param examples over all epochs, without those that were {@linkplain Metrics#HELD_OUT held out}
 * @param metrics over all epochs
 * @param recentEpochs the last {@link #RECENT_EPOCHS} that ended, oldest first
 */
public record Progress(long rounds, long examples, Metrics metrics, List<Epoch> recentEpochs) implements Serializable {
    /** How many epochs are remembered. */
    public static final int RECENT_EPOCHS = 100;

    /** The progress before the first push. */
    public static final Progress NONE = new Progress(0, 0, Metrics.NONE, List.of());

    public Progress {
        recentEpochs = List.copyOf(recentEpochs);
    }

    /** How many epochs have ended. */
    public int epochs() {
        return recentEpochs.isEmpty()
                ? 0
                : recentEpochs.get(recentEpochs.size() - 1).number() + 1;
    }

    /** The examples that went through the loop, with those that were held out and those of a closing pass. */
    public long examplesRead() {
        return examples + metrics.count(Metrics.HELD_OUT) + metrics.count(Metrics.CLOSING_PASS);
    }
}
