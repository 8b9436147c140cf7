package dev.flinkps.flink.internal.loop;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.internal.task.MetricGroups;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.server.ServerMachine;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.metric.Metrics;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.DescriptiveStatisticsHistogram;

/** A server's Flink metrics. Gauges are read by other threads, so they show copies, which are renewed each second. */
final class ServerMeters {
    private static final long REFRESH_NANOS = 1_000_000_000;

    private record Waiting(long nanos, long round) {}

    private final MetricGroup group;
    private final ServerTables tables;
    private final ServerMachine machine;
    private final Histogram staleness;
    private final Counter roundWaitMicros;
    private final Map<Integer, ArrayDeque<Waiting>> waitingByWorker = new HashMap<>();
    private final Map<String, Double> gauges = new ConcurrentHashMap<>();
    private long nowNanos;
    private long refreshedNanos;
    private long ownKeys;
    private long allKeys;
    private long storeReadsBefore;
    private long lookupsBefore;
    private Metrics metricsBefore;

    ServerMeters(MetricGroup operator, ServerTables tables, ServerMachine machine) {
        this.tables = tables;
        this.machine = machine;
        group = MetricGroups.of(operator);
        staleness = group.histogram("staleness", new DescriptiveStatisticsHistogram(WorkerMeters.HISTOGRAM_WINDOW));
        roundWaitMicros = group.counter("roundWaitMicros");
        metricsBefore = machine.progress().metrics();
        refresh(System.nanoTime());
    }

    void onReceive(ToServer message, long nanos) {
        nowNanos = nanos;
        if (message instanceof ToServer.Pull pull) {
            pull.keys().forEach(keys -> ownKeys += keys.length);
            allKeys += pull.allKeys();
            await(pull.worker(), pull.round());
        } else if (message instanceof ToServer.Fetch fetch) {
            await(fetch.worker(), fetch.clock());
        }
        if (nanos - refreshedNanos >= REFRESH_NANOS) {
            refresh(nanos);
        }
    }

    private void await(int worker, long round) {
        waitingByWorker.computeIfAbsent(worker, unused -> new ArrayDeque<>()).add(new Waiting(nowNanos, round));
    }

    void onSend(int worker, ToWorker message) {
        if (message instanceof ToWorker.Reply || message instanceof ToWorker.Fetched) {
            Waiting pull = requireNonNull(waitingByWorker.get(worker)).remove();
            roundWaitMicros.inc((nowNanos - pull.nanos) / 1000);
            staleness.update(Math.max(0, pull.round - machine.closedRounds()));
        }
    }

    private void refresh(long nanos) {
        refreshedNanos = nanos;
        long lookups = tables.all().stream().mapToLong(TableShard::lookups).sum();
        long storeReads =
                tables.all().stream().mapToLong(TableShard::storeReads).sum();
        show("rows", (double)
                tables.all().stream().mapToLong(TableShard::rowCount).sum());
        show("round", (double) machine.closedRounds());
        show("cacheHitRate", 1 - (double) (storeReads - storeReadsBefore) / (double) (lookups - lookupsBefore));
        show("skew", (double) ownKeys * tables.sharding().servers() / (double) allKeys);
        Metrics metrics = machine.progress().metrics();
        for (String name : metrics.names()) {
            if (metrics.count(name) > metricsBefore.count(name)) {
                show(
                        "mean_" + name,
                        (metrics.sum(name) - metricsBefore.sum(name))
                                / (double) (metrics.count(name) - metricsBefore.count(name)));
            }
        }
        metricsBefore = metrics;
        lookupsBefore = lookups;
        storeReadsBefore = storeReads;
        ownKeys = 0;
        allKeys = 0;
    }

    /** A second without traffic has no ratios, and leaves the last ones standing. */
    private void show(String name, double value) {
        if (Double.isFinite(value) && gauges.put(name, value) == null) {
            group.gauge(name, () -> gauges.getOrDefault(name, value));
        }
    }
}
