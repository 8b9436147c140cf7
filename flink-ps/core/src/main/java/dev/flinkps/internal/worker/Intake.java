package dev.flinkps.internal.worker;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codecs;
import dev.flinkps.data.Dataset;
import dev.flinkps.internal.data.ShareReader;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.metric.Metrics;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** The examples that a worker has yet to put into a batch, and the epoch that they belong to. */
final class Intake<I> implements AutoCloseable {
    /** The epoch of a worker that has not heard from server 0 since the job first started. */
    private static final int BEFORE_START = -1;

    private final WorkerSnapshot.Claim self;
    private final WorkerInput<I> input;

    private final @Nullable ShareReader<I> reader;
    private final ArrayDeque<I> backlog = new ArrayDeque<>();
    private final List<WorkerSnapshot.Claim> claims = new ArrayList<>();
    private boolean exhausted;

    Intake(int worker, int workers, WorkerInput<I> input, MetricRecorder metrics) {
        self = new WorkerSnapshot.Claim(worker, workers, BEFORE_START);
        this.input = input;

        Dataset<I> dataset = input.dataset();
        reader = dataset == null ? null : new ShareReader<>(dataset, metrics);
        claims.add(self);
    }

    void restore(List<WorkerSnapshot> snapshots, EventTimes<?> times) {
        claims.clear();
        for (WorkerSnapshot snapshot : snapshots) {
            if (!snapshot.input().equals(input.fingerprint())) {
                throw new BadInputException("The checkpoint was taken on other data: it read " + snapshot.input()
                        + ", and this job reads " + input.fingerprint() + ".");
            }
            claims.addAll(snapshot.claims());
            List<I> pending = Codecs.decode(input.codec(), snapshot.pending());
            backlog.addAll(pending);
            if (reader != null) {
                reader.addPositions(snapshot.positions());
            } else {
                times.restore(snapshot.times(), pending.size());
            }
        }
    }

    /** The current epoch. A worker that rescaling added knows none until it enters one. */
    OptionalInt epoch() {
        return claims.stream().mapToInt(claim -> Math.max(0, claim.epoch())).max();
    }

    void enterEpoch(int epoch, boolean pastTheLast) {
        if (reader != null) {
            exhausted = false;
            claims.stream()
                    .filter(claim -> claim.epoch() < epoch)
                    .forEach(claim -> reader.addShare(claim.worker(), claim.workers(), epoch));
            if (pastTheLast) {
                reader.close();
                backlog.clear();
            }
        }
        claims.clear();
        claims.add(new WorkerSnapshot.Claim(self.worker(), self.workers(), epoch));
    }

    boolean isStream() {
        return reader == null;
    }

    void add(I example) {
        backlog.add(example);
    }

    void endStream() {
        exhausted = true;
    }

    int size() {
        return backlog.size();
    }

    /** Reads ahead if it can, and says whether a full batch or the last one of the epoch is there. */
    boolean hasBatch(int batchSize) {
        while (reader != null && !exhausted && backlog.size() < batchSize) {
            I example = reader.next();
            if (example == null) {
                exhausted = true;
            } else {
                backlog.add(example);
            }
        }
        return backlog.size() >= batchSize || (exhausted && !backlog.isEmpty());
    }

    boolean isDrained() {
        return exhausted && backlog.isEmpty();
    }

    List<I> take(int most) {
        List<I> examples = new ArrayList<>(Math.min(most, backlog.size()));
        while (examples.size() < most && !backlog.isEmpty()) {
            examples.add(backlog.remove());
        }
        return examples;
    }

    WorkerSnapshot snapshot(
            long clock, List<I> inFlight, Metrics unsent, List<LocalStates.Stored> states, EventTimes.Stored times) {
        List<I> pending = new ArrayList<>(inFlight);
        pending.addAll(backlog);
        List<byte[]> positions = reader == null ? List.of() : reader.positions();
        return new WorkerSnapshot(
                input.fingerprint(),
                clock,
                claims,
                positions,
                Codecs.encode(input.codec(), pending),
                unsent,
                states,
                times);
    }

    @Override
    public void close() {
        if (reader != null) {
            reader.close();
        }
    }
}
