package dev.flinkps.internal.shards;

import dev.flinkps.internal.labels.LabelGates;
import dev.flinkps.internal.protocol.NextPass;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import java.util.ArrayDeque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts examples, metrics and epochs as their pushes are applied. Only server 0 is told of them. */
public final class RunTotals {
    private final ArrayDeque<Epoch> recent = new ArrayDeque<>();
    /** The highest number that a published version was given. */
    public long lastVersion;

    public boolean lastVersionHeldBack;
    /** The gate has judged these. */
    public Metrics metricsAtLastVersion = Metrics.NONE;
    /** Only while the job has such a gate. It is not part of {@link #write}. */
    public @Nullable LabelGates labelGate;

    /** Whether the last epoch that ended was the job's last. */
    public boolean ended;

    private long rounds;
    private long examples;
    private Metrics metrics = Metrics.NONE;
    private long epochExamples;
    private Metrics epochMetrics = Metrics.NONE;

    /** How many of a push's examples were learned. */
    public static long learned(int examples, Metrics metrics) {
        return examples - metrics.count(Metrics.HELD_OUT) - metrics.count(Metrics.CLOSING_PASS);
    }

    public void add(int read, Metrics moreMetrics) {
        long moreExamples = learned(read, moreMetrics);
        examples += moreExamples;
        metrics = metrics.plus(moreMetrics);
        epochExamples += moreExamples;
        epochMetrics = epochMetrics.plus(moreMetrics);
        if (labelGate != null) {
            labelGate.add(moreMetrics);
        }
    }

    /** Notes the closed rounds, and says whether they have passed a multiple of {@code roundsPerEpoch}. */
    public boolean advanceTo(long closed, int roundsPerEpoch) {
        boolean passed = roundsPerEpoch > 0 && closed / roundsPerEpoch > rounds / roundsPerEpoch;
        if (labelGate != null && closed > rounds) {
            labelGate.endRound();
        }
        rounds = Math.max(rounds, closed);
        return passed;
    }

    public long examplesRead() {
        return new Progress(rounds, examples, metrics, List.of()).examplesRead();
    }

    public boolean epochIsEmpty() {
        return new Progress(rounds, epochExamples, epochMetrics, List.of()).examplesRead() == 0;
    }

    public Epoch endEpoch() {
        Epoch ended = new Epoch(recent.isEmpty() ? 0 : recent.getLast().number() + 1, epochExamples, epochMetrics);
        recent.add(ended);
        if (recent.size() > Progress.RECENT_EPOCHS && !NextPass.wasClosing(ended)) {
            recent.remove();
        }
        epochExamples = 0;
        epochMetrics = Metrics.NONE;
        return ended;
    }

    /** The recent epochs, and the closing pass once it has ended. */
    public List<Epoch> recentPasses() {
        return List.copyOf(recent);
    }

    public Progress progress() {
        return new Progress(
                rounds,
                examples,
                metrics,
                recent.stream().filter(pass -> !NextPass.wasClosing(pass)).toList());
    }

    public void write(WireWriter out) {
        out.progress(new Progress(rounds, examples, metrics, recentPasses()))
                .number(epochExamples)
                .metrics(epochMetrics)
                .number(lastVersion)
                .flag(lastVersionHeldBack)
                .flag(ended)
                .metrics(metricsAtLastVersion);
    }

    public static RunTotals read(WireReader in) {
        RunTotals totals = new RunTotals();
        Progress progress = in.progress();
        totals.rounds = progress.rounds();
        totals.examples = progress.examples();
        totals.metrics = progress.metrics();
        totals.recent.addAll(progress.recentEpochs());
        totals.epochExamples = in.number();
        totals.epochMetrics = in.metrics();
        totals.lastVersion = in.number();
        totals.lastVersionHeldBack = in.flag();
        totals.ended = in.flag();
        totals.metricsAtLastVersion = in.metrics();
        return totals;
    }
}
