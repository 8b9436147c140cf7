package dev.flinkps.flink.internal.publish;

import dev.flinkps.flink.internal.task.LatestAccumulator;
import dev.flinkps.flink.internal.task.MetricGroups;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Objection;
import dev.flinkps.internal.publish.gate.Ledger;
import dev.flinkps.publish.VersionTally;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.MetricGroup;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a committing task's {@link Ledger}, and shows it in metrics, in the log and to the client. */
final class VersionMeters {
    private static final Logger LOG = LoggerFactory.getLogger(VersionMeters.class);

    private final MetricGroup group;
    final LatestAccumulator<VersionTally> accumulator = LatestAccumulator.ofVersions();
    /** Those of the newest version. Each becomes a gauge when it first comes. */
    private final Map<String, Double> figures = new ConcurrentHashMap<>();

    private volatile Ledger ledger;

    VersionMeters(MetricGroup operator, Ledger restored) {
        ledger = restored;
        accumulator.add(restored.tally());
        group = MetricGroups.of(operator);
        group.gauge("versionsPassed", () -> ledger.tally().passed());
        group.gauge("versionsHeldBack", () -> ledger.tally().heldBack());
        group.gauge("lastPassedVersion", () -> ledger.tally().lastPassed());
        group.gauge("newestHeldBack", () -> ledger.tally().newestIfHeldBack().isPresent() ? 1 : 0);
        group.gauge(
                "heldBackReason",
                () -> ledger.tally()
                        .newestIfHeldBack()
                        .map(held -> String.join("; ", held.reasons()))
                        .orElse(""));
        // Most reporters drop a text, so the causes are also counted.
        MetricGroup causes = group.addGroup("heldBackBy");
        for (Objection.Cause cause : Objection.Cause.values()) {
            causes.gauge(
                    cause.name().toLowerCase(Locale.ROOT),
                    () -> ledger.heldBackBy().getOrDefault(cause, 0L));
        }
    }

    Ledger ledger() {
        return ledger;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the task's thread writes it.
    void onCommitted(Commit commit) {
        ledger = ledger.plus(commit);
        accumulator.add(ledger.tally());
        Map<String, Double> measured = commit.ruling().figures();
        figures.replaceAll((figure, before) -> measured.getOrDefault(figure, Double.NaN));
        measured.forEach((figure, value) -> {
            if (figures.put(figure, value) == null) {
                group.addGroup("gate").gauge(figure, () -> figures.getOrDefault(figure, Double.NaN));
            }
        });
        if (commit.heldBack()) {
            LOG.warn("Version {} is held back: {}.", commit.number(), String.join("; ", commit.reasons()));
        }
    }
}
