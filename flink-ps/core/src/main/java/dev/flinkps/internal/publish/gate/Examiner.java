package dev.flinkps.internal.publish.gate;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.Baseline;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Committer;
import dev.flinkps.internal.publish.Objection;
import dev.flinkps.internal.publish.Ruling;
import dev.flinkps.publish.Gate;
import dev.flinkps.publish.Judge;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Builds each version from the rows that a judge needs, has it measured, and applies the gate's limits. It has no state to keep,
 * since a restore brings a full version.
 */
public final class Examiner {
    private final Gate gate;
    private final GateRows rows;
    private final Assembler<ModelVersion> assembler = Access.assembler(Assembler.NEWEST);
    private final Committer committer = new Committer();

    public Examiner(Gate gate, GateRows rows) {
        this.gate = gate;
        this.rows = rows;
    }

    /** Takes a chunk that {@link GateRows#thin} has made. */
    public void add(Chunk thinned) {
        assembler.accept(thinned.bytes());
    }

    /** Returns the judge's own part of a version once all servers' parts have come. */
    public Optional<Committer.Part> add(Committer.Part part) {
        committer.add(part);
        return committer.releaseAll().stream()
                .findAny()
                .map(Commit::unruled)
                .map(whole -> new Committer.Part(
                        part.servers(),
                        part.servers(),
                        whole.withContent(whole.parent(), 0, 0, List.of()).ruled(examine(whole))));
    }

    private Ruling examine(Commit whole) {
        assembler.acceptInOrder(whole.encode());
        return assembler
                .current()
                .filter(version -> version.number() == whole.number())
                .map(this::measure)
                .orElseGet(() -> unjudged("not all of its rows have reached the judge"));
    }

    /** What a version that is already published has to be compared with. There is none if it cannot be measured. */
    public Baseline baselineOf(ModelVersion version) {
        Double loss = measure(version).figures().get(Judge.LOSS);
        return loss == null ? Baseline.NONE : new Baseline(gate.judge().fingerprint(), version.number(), loss);
    }

    private Ruling measure(ModelView version) {
        Map<String, Double> figures;
        try {
            figures = new TreeMap<>(Map.copyOf(gate.judge().measure(rows.guard(version))));
        } catch (RuntimeException e) {
            return unjudged("the judge has failed: " + (e instanceof BadInputException ? e.getMessage() : e));
        }
        if (!figures.containsKey(Judge.LOSS)) {
            return unjudged("the judge gives no " + Judge.LOSS + ", only " + figures.keySet());
        }
        for (Map.Entry<String, Double> figure : figures.entrySet()) {
            if (!Double.isFinite(figure.getValue())) {
                return unjudged(figure.getKey() + " on the gate's data is " + figure.getValue());
            }
        }
        return new Ruling(
                gate.breaches(figures).stream()
                        .map(reason -> new Objection(Objection.Cause.LIMIT, reason))
                        .toList(),
                figures,
                Baseline.NONE);
    }

    private static Ruling unjudged(String reason) {
        return Ruling.against(Objection.Cause.UNJUDGED, reason);
    }
}
