package dev.flinkps.internal.server.cut;

import dev.flinkps.internal.clock.WorkerClocks;
import dev.flinkps.internal.protocol.Cut;
import dev.flinkps.internal.shards.Contribution;
import it.unimi.dsi.fastutil.ints.Int2LongOpenHashMap;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** The cuts that are under way on one server, oldest first, and the pushes that wait for them. A restore drops the cuts. */
public final class Cuts {
    private record Held(Contribution push, long marker) {}

    private final ArrayDeque<Cut> queue = new ArrayDeque<>();
    /** The number of each worker's last marker. */
    private final Int2LongOpenHashMap markers = new Int2LongOpenHashMap();

    private final List<Held> held = new ArrayList<>();
    private long newest;

    public void add(Cut cut) {
        if (cut.number() > newest) {
            newest = cut.number();
            queue.add(cut);
        }
    }

    public void mark(int worker, Cut cut) {
        add(cut);
        markers.put(worker, cut.number());
    }

    public boolean isEmpty() {
        return queue.isEmpty();
    }

    /** Whether a cut must come before the epoch that the workers are now ending. */
    public boolean delaysEpochEnd() {
        return queue.stream().anyMatch(cut -> !cut.atEpochEnd());
    }

    /** The first round that may be neither read for nor applied yet. */
    public long limit() {
        long limit = Long.MAX_VALUE;
        for (Cut cut : queue) {
            limit = cut.atEpochEnd() ? limit : Math.min(limit, cut.round());
        }
        return limit;
    }

    /** Takes the push if it lies behind a cut. */
    public boolean hold(Contribution push) {
        Held candidate = new Held(push, markers.get(push.worker()));
        return !queue.isEmpty() && waits(candidate) && held.add(candidate);
    }

    private boolean waits(Held push) {
        return queue.stream().anyMatch(cut -> cut.number() <= push.marker && push.push.round() >= cut.round());
    }

    public List<Contribution> held() {
        return held.isEmpty() ? List.of() : held.stream().map(Held::push).toList();
    }

    /** The oldest cut, if this server now holds exactly what lies before it. */
    public Optional<Cut> takeReady(WorkerClocks clocks, long closed) {
        Cut cut = queue.peek();
        if (cut == null) {
            return Optional.empty();
        }
        IntPredicate marked = worker -> markers.get(worker) >= cut.number();
        // The marker of a worker that still waits here has overtaken another's end of the epoch.
        boolean ready = cut.atEpochEnd()
                ? IntStream.range(0, clocks.size())
                        .anyMatch(worker ->
                                !clocks.hasArrived(worker) && (marked.test(worker) || clocks.noneHasArrived()))
                : closed >= cut.round() && IntStream.range(0, clocks.size()).allMatch(marked);
        return ready ? Optional.of(queue.remove()) : Optional.empty();
    }

    /** The pushes that no longer wait, in order. */
    public List<Contribution> release() {
        List<Contribution> free =
                held.stream().filter(push -> !waits(push)).map(Held::push).toList();
        held.removeIf(push -> !waits(push));
        return free;
    }
}
