package dev.flinkps.internal.labels;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.LabelTally;
import dev.flinkps.metric.Metrics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A {@link LabelGate} for the model's only head, or one for each of several. A version must pass them all. */
public final class LabelGates {
    /** As {@link LabelTally#metricOf} spells a head's metric. */
    private static final Pattern OF_HEAD = Pattern.compile("(?s)head\\.(.+)\\.(labels\\..+)");

    private final boolean trained;
    private final boolean succeeds;
    private final LabelGate single;
    private final Map<String, LabelGate> heads = new TreeMap<>();

    /** As for a {@link LabelGate}. */
    public LabelGates(boolean trained, boolean succeeds) {
        this(new LabelGate(trained, succeeds), trained, succeeds);
    }

    private LabelGates(LabelGate single, boolean trained, boolean succeeds) {
        this.single = single;
        this.trained = trained;
        this.succeeds = succeeds;
    }

    public void add(Metrics ofPush) {
        Map<String, Metrics> byHead = new TreeMap<>();
        for (String name : ofPush.names()) {
            Matcher parts = OF_HEAD.matcher(name);
            if (parts.matches()) {
                byHead.merge(
                        parts.group(1),
                        Metrics.NONE.plus(parts.group(2), ofPush.sum(name), ofPush.count(name)),
                        Metrics::plus);
            }
        }
        byHead.forEach((head, metrics) -> heads.computeIfAbsent(head, unused -> new LabelGate(trained, succeeds))
                .add(metrics));
        byHead.forEach((head, metrics) -> {
            if (metrics.count(LabelTally.DROPPED) > 0) {
                heads.remove(head);
            }
        });
        if (byHead.isEmpty()) {
            single.add(ofPush);
        }
    }

    public void endRound() {
        single.endRound();
        heads.values().forEach(LabelGate::endRound);
    }

    /** The objections to a version that is cut now. */
    public Optional<String> judge(long version) {
        List<String> objections = new ArrayList<>(single.judge(version).stream().toList());
        heads.forEach((head, gate) ->
                gate.judge(version).ifPresent(reason -> objections.add("in head " + head + ", " + reason)));
        return objections.stream().reduce((one, other) -> one + "; " + other);
    }

    /** As {@link LabelGate#accept}, for each gate that holds this version back. */
    public boolean accept(long version) {
        boolean accepted = single.accept(version);
        for (LabelGate gate : heads.values()) {
            accepted |= gate.accept(version);
        }
        return accepted;
    }

    public void write(WireWriter out) {
        single.write(out);
        out.flag(trained)
                .flag(succeeds)
                .list(List.copyOf(heads.entrySet()), head -> head.getValue().write(out.text(head.getKey())));
    }

    /** Without heads, the bytes are those of a single gate. */
    public static LabelGates read(WireReader in, boolean hasHeads) {
        LabelGates gates = new LabelGates(LabelGate.read(in), hasHeads && in.flag(), hasHeads && in.flag());
        if (hasHeads) {
            gates.heads.putAll(in.map(in::text, () -> LabelGate.read(in)));
        }
        return gates;
    }
}
