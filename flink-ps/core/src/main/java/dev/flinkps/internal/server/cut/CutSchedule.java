package dev.flinkps.internal.server.cut;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.labels.LabelGates;
import dev.flinkps.internal.protocol.Cut;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.publish.Objection;
import dev.flinkps.internal.publish.Ruling;
import dev.flinkps.internal.settings.CutRule;
import dev.flinkps.internal.shards.RunTotals;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import java.util.BitSet;
import java.util.Optional;

/** Decides on server 0 when a version is due, numbers it, and applies the gates that need no data. */
public final class CutSchedule {
    private static final System.Logger LOG = System.getLogger(CutSchedule.class.getName());

    private final CutRule rule;
    private final long life;
    private final boolean synchronous;
    private final RunTotals totals;
    private final Publisher.Out out;
    /** The workers that have told their clock since they joined. */
    private final BitSet reported = new BitSet();

    private long highestClock;
    private long highestPull;
    private long nextBoundary;
    private long millis;
    private long versionsInLife;
    private boolean dueAtOnce;
    private boolean ended;
    private Progress atLastVersion;
    private Ruling ruling;

    CutSchedule(
            CutRule rule,
            long life,
            boolean synchronous,
            RunTotals totals,
            long closed,
            boolean dueAtOnce,
            Publisher.Out out) {
        this.out = out;
        this.rule = rule;
        this.life = life;
        this.synchronous = synchronous;
        this.totals = totals;
        this.dueAtOnce = dueAtOnce;
        atLastVersion = totals.progress();
        ruling = totals.lastVersionHeldBack && !rule.checks().metric().isEmpty()
                ? Ruling.against(
                        Objection.Cause.LIMIT, "nothing was learned since the version before, which was held back")
                : Ruling.NONE;
        nextBoundary = boundaryAfter(closed);
        if (!rule.checks().labels()) {
            totals.labelGate = null;
        } else if (totals.labelGate == null) {
            totals.labelGate = new LabelGates(closed > 0, totals.lastVersion > 0);
        }
        accept(rule.checks().accepted());
    }

    /** Readers need not wait for more examples to get what was accepted. */
    private void accept(long version) {
        dueAtOnce |= totals.labelGate != null && totals.labelGate.accept(version);
    }

    private long boundaryAfter(long round) {
        return rule.rounds() == 0 ? Long.MAX_VALUE : (round / rule.rounds() + 1) * rule.rounds();
    }

    public void observe(ToServer message) {
        if (message instanceof ToServer.Pull pull) {
            note(pull.worker(), pull.clock());
            highestPull = Math.max(highestPull, pull.round());
        } else if (message instanceof ToServer.Leave leave) {
            note(leave.worker(), leave.clock());
        } else if (message instanceof ToServer.EpochEnd end) {
            note(end.worker(), end.clock());
        }
    }

    private void note(int worker, long clock) {
        reported.set(worker);
        highestClock = Math.max(highestClock, clock);
    }

    public void onServed(long round) {
        highestClock = Math.max(highestClock, round + 1);
    }

    public void pass(long moreMillis) {
        millis += moreMillis;
    }

    /** No pull from the next boundary on may be served before its cut is announced. */
    public boolean blocks(long round) {
        return round >= nextBoundary;
    }

    /** To be asked only while no cut is under way. */
    public Optional<Cut> due(int workers) {
        if (ended || reported.cardinality() < workers) {
            return Optional.empty();
        }
        accept(out.acceptedNumber());
        if (Math.max(highestPull, highestClock) >= nextBoundary) {
            // After a restore, clocks may be past the boundary.
            return Optional.of(next(synchronous ? Math.max(nextBoundary, highestClock) : nextBoundary, false));
        }
        boolean late =
                rule.millis() > 0 && millis >= rule.millis() && totals.examplesRead() > atLastVersion.examplesRead();
        // Without rounds to wait for, a fast worker need not wait for a slow one to catch up.
        return dueAtOnce || late ? Optional.of(next(synchronous ? highestClock : 0, false)) : Optional.empty();
    }

    public Optional<Cut> dueAtEpochEnd(boolean last) {
        ended = last;
        boolean scheduled = rule.epochs() > 0 && totals.progress().epochs() % rule.epochs() == 0;
        // A dataset's last epoch ends again when a restore repeats the job's end.
        boolean unpublished = versionsInLife == 0
                || totals.examplesRead() > atLastVersion.examplesRead()
                || totals.examplesRead() == 0;
        return scheduled || (last && unpublished) ? Optional.of(next(0, true)) : Optional.empty();
    }

    private Cut next(long round, boolean atEpochEnd) {
        boolean full = versionsInLife == 0 || (rule.fullEvery() > 0 && versionsInLife % rule.fullEvery() == 0);
        versionsInLife++;
        dueAtOnce = false;
        millis = 0;
        nextBoundary = Math.max(nextBoundary, boundaryAfter(round));
        long parent = full ? 0 : totals.lastVersion;
        totals.lastVersion = Math.max(totals.lastVersion, out.takenNumber()) + 1;
        return new Cut(life, totals.lastVersion, parent, round, atEpochEnd);
    }

    /** Whether examples were read, and none of them has ever given the gate a figure. Its metric may be misspelt. */
    private boolean gateIsBlind() {
        return !rule.checks().metric().isEmpty()
                && totals.examplesRead() > 0
                && totals.progress().metrics().count(rule.checks().metric()) == 0;
    }

    private String blindness() {
        return "The gate's metric \"" + rule.checks().metric()
                + "\" has not been recorded, so no version can pass. There are only "
                + totals.progress().metrics().names() + ".";
    }

    public void requireGateMetric() {
        if (gateIsBlind()) {
            throw new BadInputException(blindness());
        }
    }

    /** Called as a version is cut. */
    Ruling rule(long version) {
        String required = rule.checks().required();
        Ruling onMetric = ruleOnMetric();
        if (onMetric.objections().isEmpty()
                && !required.isEmpty()
                && totals.progress().metrics().count(required) == 0) {
            return unrecorded(required);
        }
        return Optional.ofNullable(totals.labelGate)
                .flatMap(gate -> gate.judge(version))
                .map(reason -> onMetric.plus(Ruling.against(Objection.Cause.LABELS, reason)))
                .orElse(onMetric);
    }

    private static Ruling unrecorded(String metric) {
        return Ruling.against(Objection.Cause.UNJUDGED, "training has not recorded " + metric);
    }

    /** With nothing measured since the last version, that one's verdict stands. */
    private Ruling ruleOnMetric() {
        Metrics before = totals.metricsAtLastVersion;
        atLastVersion = totals.progress();
        totals.metricsAtLastVersion = atLastVersion.metrics();
        long count = atLastVersion.metrics().count(rule.checks().metric())
                - before.count(rule.checks().metric());
        if (count > 0) {
            double mean = (atLastVersion.metrics().sum(rule.checks().metric())
                            - before.sum(rule.checks().metric()))
                    / (double) count;
            ruling = rule.checks()
                    .limit()
                    .breach(rule.checks().metric() + " in training", mean)
                    .map(reason -> Ruling.against(Objection.Cause.LIMIT, reason))
                    .orElse(Ruling.NONE);
        }
        if (gateIsBlind()) {
            LOG.log(System.Logger.Level.WARNING, blindness());
            ruling = unrecorded(rule.checks().metric());
        }
        totals.lastVersionHeldBack = !ruling.objections().isEmpty();
        return ruling;
    }
}
