package dev.flinkps.flink.internal.job;

import dev.flinkps.internal.settings.CutRule;
import java.io.Serializable;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/** What servers must know of publishing. Destinations are added after the servers, and fill it in before the job is submitted. */
public final class PublishSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    public final CutRule rule;
    public final boolean program;
    /** The roles of the operators that run beside the workers. */
    public final ArrayList<String> slotMates = new ArrayList<>();
    /** Those of them whose input must end before the loop may. After a restore, only a running loop can give them a model. */
    public final ArrayList<String> awaited = new ArrayList<>();

    public long usedNumbers;
    /** The directory among the destinations, in which a rollback may take further numbers. */
    public @Nullable String directory;

    public boolean hasDestination;
    public boolean hasLocalReaders;

    public PublishSettings(CutRule rule, boolean program) {
        this.rule = rule;
        this.program = program;
    }
}
