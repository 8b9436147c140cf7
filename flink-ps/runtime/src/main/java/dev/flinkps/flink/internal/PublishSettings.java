package dev.flinkps.flink.internal;

import dev.flinkps.internal.publish.CutRule;
import java.io.Serializable;

/** What servers must know of publishing. Destinations are added after the servers, and fill it in before the job is submitted. */
final class PublishSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    final CutRule rule;
    final boolean program;
    long usedNumbers;
    boolean hasDestination;
    boolean hasLocalReaders;

    PublishSettings(CutRule rule, boolean program) {
        this.rule = rule;
        this.program = program;
    }
}
