package dev.flinkps.internal.publish.gate;

import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.publish.Baseline;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Objection;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.publish.VersionInfo;
import dev.flinkps.publish.VersionTally;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a committing task remembers of the versions that it has committed. Immutable, so that any thread may read it. */
public record Ledger(VersionTally tally, Map<Objection.Cause, Long> heldBackBy, Baseline best) {
    public static final Ledger EMPTY = new Ledger(VersionTally.NONE, Map.of(), Baseline.NONE);

    private static final String NAME = "The state of the gate";
    private static final int VERSION = 2;

    public Ledger plus(Commit commit) {
        if (!commit.heldBack()) {
            return new Ledger(
                    new VersionTally(tally.passed() + 1, tally.heldBack(), commit.number(), tally.recentHeldBack()),
                    heldBackBy,
                    best);
        }
        List<VersionInfo> recent = Stream.concat(tally.recentHeldBack().stream(), Stream.of(Access.infoOf(commit)))
                .skip(tally.recentHeldBack().size() < VersionTally.RECENT ? 0 : 1)
                .toList();
        Map<Objection.Cause, Long> counts = new TreeMap<>(heldBackBy);
        commit.ruling().objections().stream()
                .map(Objection::cause)
                .distinct()
                .forEach(cause -> counts.merge(cause, 1L, Long::sum));
        return new Ledger(
                new VersionTally(tally.passed(), tally.heldBack() + 1, tally.lastPassed(), recent), counts, best);
    }

    public Ledger with(Baseline newBest) {
        return new Ledger(tally, heldBackBy, newBest);
    }

    public byte[] encode() {
        WireWriter out = new WireWriter().number(VERSION);
        out.text(best.data()).number(best.number()).number(Double.doubleToLongBits(best.loss()));
        out.number(tally.passed()).number(tally.heldBack()).number(tally.lastPassed());
        out.list(tally.recentHeldBack(), held -> {
            out.number(held.number()).number(held.examples()).number(held.cutMillis());
            out.list(
                    held.figures().entrySet(),
                    figure -> out.text(figure.getKey()).number(Double.doubleToLongBits(figure.getValue())));
            out.list(held.reasons(), out::text);
        });
        out.list(heldBackBy.entrySet(), count -> out.text(count.getKey().name()).number(count.getValue()));
        return Seal.around(out.toBytes());
    }

    public static Ledger decode(byte[] bytes) {
        WireReader in = new WireReader(Seal.open(NAME, bytes));
        // Version 2 only has a further cause.
        in.version(NAME, 1, VERSION);
        Baseline best = new Baseline(in.text(), in.number(), Double.longBitsToDouble(in.number()));
        VersionTally tally = new VersionTally(
                in.number(),
                in.number(),
                in.number(),
                in.list(() -> new VersionInfo(
                        in.number(),
                        in.number(),
                        in.number(),
                        in.map(in::text, () -> Double.longBitsToDouble(in.number())),
                        in.list(in::text),
                        0)));
        return new Ledger(tally, in.map(() -> Objection.Cause.valueOf(in.text()), in::number), best);
    }
}
