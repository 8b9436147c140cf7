package dev.flinkps.publish;

import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.settings.CutRule;
import dev.flinkps.internal.settings.Limits;
import java.io.Serializable;
import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * When training emits a version of the model. One more comes when the input ends, and after a restore. Immutable.
 *
 * <p>The <em>label gate</em> holds versions back while the labels are far outside their usual range or the loss is worse than a constant's,
 * and then until the model has recovered. It needs no data of its own, but workers that record a {@link dev.flinkps.metric.LabelTally},
 * as those of a {@code Learner} do. A version must pass any other gate too.
 */
public final class Publishing implements Serializable {
    private static final long serialVersionUID = 1L;

    private final CutRule rule;
    private final @Nullable Gate gate;

    private Publishing(CutRule rule, @Nullable Gate gate) {
        this.rule = rule;
        this.gate = gate;
    }

    private Publishing(long rounds, int epochs, long millis) {
        this(new CutRule(rounds, epochs, millis, 0, Set.of(), CutRule.Checks.DEFAULT), null);
    }

    /** A version holds exactly the rounds before a multiple of {@code rounds}. Workers wait for each other there. */
    public static Publishing everyRounds(int rounds) {
        return new Publishing(Check.between("the rounds between versions", rounds, 1, Integer.MAX_VALUE), 0, 0);
    }

    /** A version holds all up to the end of every n-th epoch. For a program, whose barriers are its epochs, this is the only choice. */
    public static Publishing everyEpochs(int epochs) {
        return new Publishing(0, Check.between("the epochs between versions", epochs, 1, Integer.MAX_VALUE), 0);
    }

    /** A period in which nothing was learned gives no version. */
    public static Publishing every(Duration period) {
        Check.that(period.toMillis() >= 10, "the time between versions must be at least 10 ms, but is " + period);
        return new Publishing(0, 0, period.toMillis());
    }

    /** Makes every n-th version a full snapshot, from which a late or damaged reader of a topic can start. */
    public Publishing withFullEvery(int versions) {
        Check.between("the versions between full ones", versions, 1, Integer.MAX_VALUE);
        return new Publishing(
                new CutRule(rule.rounds(), rule.epochs(), rule.millis(), versions, rule.halved(), rule.checks()), gate);
    }

    /** Rounds the values of these tables to 16 bits in versions, as bfloat16. Training and the saved model keep 32. */
    public Publishing withHalfPrecision(Set<String> tables) {
        return new Publishing(
                new CutRule(
                        rule.rounds(),
                        rule.epochs(),
                        rule.millis(),
                        rule.fullEvery(),
                        Set.copyOf(tables),
                        rule.checks()),
                gate);
    }

    /** Holds a version back if the metric's mean, since the version before, is above {@code most}. Readers then keep what they have. */
    public Publishing withGate(String metric, double most) {
        return withGate(metric, Double.NEGATIVE_INFINITY, most);
    }

    /** The same with a lower limit too, since a training loss that is too good is a sign of broken labels. */
    public Publishing withGate(String metric, double least, double most) {
        Limits limits = Gate.checked(metric, least, most);
        return new Publishing(rule.with(rule.checks().limiting(metric, limits)), gate);
    }

    /** Turns the label gate off, so that versions pass whatever their labels are. */
    public Publishing withoutLabelGate() {
        return new Publishing(rule.with(rule.checks().ignoringLabels()), gate);
    }

    /**
     * For a job that is restored while the label gate holds versions back for a change which is real. The labels from
     * then on count as the usual ones.
     *
     * @param version any of those that were held back for this change. So a later outage is still caught
     */
    public Publishing withLabelGateAccepting(long version) {
        Check.that(version >= 1, "versions are numbered from 1, but got " + version);
        return new Publishing(rule.with(rule.checks().watchingLabels(version)), gate);
    }

    /** Has each version judged on data that it did not learn. If a metric has limits too, a version must pass both. */
    public Publishing withGate(Gate judged) {
        return new Publishing(rule, judged);
    }

    /** What {@link #withGate(Gate)} was given. */
    public Optional<Gate> gate() {
        return Optional.ofNullable(gate);
    }

    /** Called by {@code Access}. */
    CutRule rule() {
        return rule;
    }
}
