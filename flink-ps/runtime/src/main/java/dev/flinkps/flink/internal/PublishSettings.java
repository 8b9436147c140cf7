package dev.flinkps.flink.internal;

import dev.flinkps.internal.settings.CutRule;
import java.io.Serializable;
import java.util.ArrayList;

/** What servers must know of publishing. Destinations are added after the servers, and fill it in before the job is submitted. */
final class PublishSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    final CutRule rule;
    final boolean program;
    /** The roles of the operators that run beside the workers. */
    final ArrayList<String> slotMates = new ArrayList<>();
    /** Those of them whose input must end before the loop may. After a restore, only a running loop can give them a model. */
    final ArrayList<String> awaited = new ArrayList<>();

    long usedNumbers;
    boolean hasDestination;
    boolean hasLocalReaders;

    PublishSettings(CutRule rule, boolean program) {
        this.rule = rule;
        this.program = program;
    }
}
