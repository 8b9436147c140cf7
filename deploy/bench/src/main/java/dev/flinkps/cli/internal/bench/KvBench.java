package dev.flinkps.cli.internal.bench;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.flinkps.cli.internal.flink.FlinkCommand;
import dev.flinkps.metric.Metrics;
import dev.flinkps.ml.internal.given.Require;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "kv",
        description =
                "Time push, pull and barrier to completion, on uniformly random keys that SGD updates. The headline figures are for the first width: its largest batch, and its smallest.")
final class KvBench extends FlinkCommand {
    /** One line of the result. A cycle pulls a batch and pushes to it; its keys count once. */
    record Line(
            String operation,
            int batch,
            int width,
            @JsonProperty("keys_per_second") long keysPerSecond,
            @JsonProperty("p50_ms") double p50,
            @JsonProperty("p99_ms") double p99) {
        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%-8s batch %6d  width %3d  %,12d keys/s  p50 %7.3f ms  p99 %7.3f ms",
                    operation,
                    batch,
                    width,
                    keysPerSecond,
                    p50,
                    p99);
        }
    }

    @Option(names = "--keys", paramLabel = "N", description = "Rows in each table (default: ${DEFAULT-VALUE}).")
    private int keys = 1_000_000;

    @Option(names = "--hashed", description = "Use 64-bit hashes as keys, as a raw log has, and not the rows' numbers.")
    private boolean hashed;

    @Option(
            names = "--batch-sizes",
            split = ",",
            defaultValue = "1,100,10000",
            paramLabel = "N",
            description = "Default: ${DEFAULT-VALUE}.")
    private List<Integer> batches = List.of();

    @Option(
            names = "--widths",
            split = ",",
            defaultValue = "1,16",
            paramLabel = "N",
            description = "Default: ${DEFAULT-VALUE}.")
    private List<Integer> widths = List.of();

    @Option(
            names = "--time",
            paramLabel = "TIME",
            description = "For each line, after a warm-up of half as long (default: 1s).")
    private Duration time = Duration.ofSeconds(1);

    @Override
    public Integer call() throws Exception {
        flink().check();
        Require.between("--keys", keys, 1, 1_000_000_000);
        batches.forEach(batch -> Require.between("--batch-sizes", batch, 1, 1_000_000));
        widths.forEach(width -> Require.between("--widths", width, 1, (1 << 24) / Collections.max(batches)));
        Require.between("The number of batch sizes times widths", (long) batches.size() * widths.size(), 1, 50);
        List<KvLoad.Case> cases = new ArrayList<>();
        for (int width : new LinkedHashSet<>(widths)) {
            for (int batch : new TreeSet<>(batches).descendingSet()) {
                Stream.of(KvLoad.Operation.PULL, KvLoad.Operation.PUSH, KvLoad.Operation.CYCLE)
                        .forEach(operation -> cases.add(new KvLoad.Case(operation, batch, width)));
            }
        }
        cases.add(new KvLoad.Case(KvLoad.Operation.BARRIER, 0, 0));
        terminal.err()
                .println("Measuring for about " + Math.round(1.5 * cases.size() * (double) time.toMillis() / 1000)
                        + " seconds.");
        Metrics results = flink().run(
                        new KvLoad(cases, keys, hashed, time.toNanos()).plan(),
                        "flink-ps bench kv",
                        UnaryOperator.identity())
                .metrics();
        KvLoad.Case large = new KvLoad.Case(KvLoad.Operation.CYCLE, Collections.max(batches), widths.get(0));
        KvLoad.Case small = new KvLoad.Case(KvLoad.Operation.PULL, Collections.min(batches), widths.get(0));
        report.put("cases", cases.stream().map(one -> lineOf(one, results)).toList())
                .put("keys_per_second", lineOf(large, results).keysPerSecond)
                .put("round_trip_p50_ms", lineOf(small, results).p50)
                .print(terminal.out());
        return 0;
    }

    private static Line lineOf(KvLoad.Case one, Metrics results) {
        return new Line(
                one.operation().name().toLowerCase(Locale.ROOT),
                one.batch(),
                one.width(),
                Math.round(results.sum(one + " rate") * one.batch()),
                results.sum(one + " p50"),
                results.sum(one + " p99"));
    }
}
