package dev.flinkps.harness.internal.check;

import dev.flinkps.data.Codec;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.TrainingPlan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Judges a finished run by what its {@link AuditedWorker}s counted and read. */
public final class Audit {
    private Audit() {}

    /** For a run without an audited worker. */
    public static <O> Ending<O> unchecked(ModelRows rows, Progress progress, List<Emitted<O>> emitted, int crashes) {
        List<O> outputs = new ArrayList<>();
        emitted.forEach(output -> outputs.add(((Emitted.Output<O>) output).value()));
        return new Ending<>(rows, progress, outputs, crashes);
    }

    public static <I, O> Ending<O> check(
            TrainingPlan<I, O> plan,
            Codec<I> codec,
            List<List<I>> lanes,
            ModelRows rows,
            Progress progress,
            List<Emitted<O>> emitted,
            int crashes) {
        List<O> outputs = new ArrayList<>();
        List<Emitted.Learned<O>> batches = new ArrayList<>();
        for (Emitted<O> next : emitted) {
            if (next instanceof Emitted.Output<O> output) {
                outputs.add(output.value());
            } else {
                batches.add((Emitted.Learned<O>) next);
            }
        }
        checkExamples(plan, codec, lanes, rows.remove(AuditedWorker.EXAMPLES.name()), progress);
        checkPushes(batches.size(), rows.remove(AuditedWorker.ROUNDS.name()));
        Consistency consistency = plan.consistency();
        consistency.staleness().ifPresent(bound -> checkStaleness(batches, bound, consistency.isSynchronous()));
        return new Ending<>(rows, progress, outputs, crashes);
    }

    private static <I> void checkExamples(
            TrainingPlan<I, ?> plan,
            Codec<I> codec,
            List<List<I>> lanes,
            Map<Long, float[]> counted,
            Progress progress) {
        Map<Long, List<I>> alike = lanes.stream()
                .flatMap(List::stream)
                .collect(Collectors.groupingBy(example -> AuditedWorker.keyOf(codec, example)));
        long total = 0;
        List<Epoch> ended = progress.recentEpochs();
        int epochs = !ended.isEmpty() && plan.stopRule().stopsAfter(ended)
                ? Math.min(plan.epochs(), progress.epochs())
                : plan.epochs();
        for (Map.Entry<Long, List<I>> entry : alike.entrySet()) {
            long expected = (long) entry.getValue().size() * epochs;
            long applied = (long) counted.getOrDefault(entry.getKey(), new float[1])[0];
            if (applied != expected) {
                throw new Violation(
                        "exactly once",
                        "the push of example " + entry.getValue().get(0) + " was applied " + applied + " times, not "
                                + expected);
            }
            total += expected;
        }
        if (counted.size() != alike.size()
                || progress.examples() + progress.metrics().count(Metrics.HELD_OUT) != total) {
            throw new Violation(
                    "exactly once",
                    "the job counted " + progress.examples() + " examples of " + counted.size() + " kinds, not " + total
                            + " of " + alike.size());
        }
    }

    private static void checkPushes(int batches, Map<Long, float[]> counted) {
        if (batches > 0 && counted.size() != AuditedWorker.SHARDS) {
            throw new Violation(
                    "exactly once", "only " + counted.size() + " of " + AuditedWorker.SHARDS + " shards have any push");
        }
        for (float[] row : counted.values()) {
            long applied = IntStream.range(0, row.length)
                    .mapToLong(column -> (long) row[column])
                    .sum();
            if (applied != batches) {
                throw new Violation(
                        "exactly once", "a shard applied " + applied + " pushes, but the workers made " + batches);
            }
        }
    }

    private static <O> void checkStaleness(List<Emitted.Learned<O>> batches, int bound, boolean synchronous) {
        batches.sort(Comparator.comparingLong(Emitted.Learned::round));
        long[] due = new long[AuditedWorker.ROUND_COLUMNS];
        int counted = 0;
        for (Emitted.Learned<O> batch : batches) {
            long lastDue = batch.round() - bound - 1;
            for (; batches.get(counted).round() <= lastDue; counted++) {
                due[(int) (batches.get(counted).round() % due.length)]++;
            }
            for (float[] seen : batch.pushesSeen()) {
                for (int column = 0; column < due.length; column++) {
                    if ((long) seen[column] < due[column]) {
                        throw new Violation(
                                "staleness",
                                "a read in round " + batch.round() + " lacked a push of round " + lastDue
                                        + " or before");
                    }
                    if (synchronous && (long) seen[column] > due[column]) {
                        throw new Violation(
                                "staleness",
                                "a synchronous read in round " + batch.round()
                                        + " saw more than the pushes before that round");
                    }
                }
            }
        }
    }
}
