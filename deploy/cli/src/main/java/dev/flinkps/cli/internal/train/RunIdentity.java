package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.flink.FlinkTarget;
import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.input.FormatOptions;
import dev.flinkps.cli.internal.resume.Origin;
import dev.flinkps.ml.data.ExampleFiles;
import dev.flinkps.ml.data.RecordFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The options of {@code train} that a resumed run must share with the one that took the checkpoint. */
record RunIdentity(
        DataOptions data,
        LearningOptions learning,
        StreamOptions stream,
        LabelOptions labels,
        FlinkTarget flink,
        @Nullable Path trace,
        boolean reports) {
    Map<String, String> of(@Nullable ExampleFiles files, RecordFormat format) throws IOException {
        Map<String, String> identity = learning.asOptions();
        Stream.of("--scale", "--shuffle", "--validation", "--negative-rate")
                .forEach(option -> identity.putIfAbsent(option, "not given"));
        if (trace == null) {
            identity.keySet()
                    .retainAll(Set.of(
                            "--model",
                            "--optimizer",
                            "--epochs",
                            "--seed",
                            "--rank",
                            "--hidden",
                            "--cross-layers",
                            "--strategy",
                            "--scale",
                            "--shuffle",
                            "--validation",
                            "--negative-rate"));
        } else {
            // A trace describes one job, so nothing about it may change.
            identity.putIfAbsent("--batch-size", "not given");
            identity.putAll(
                    Map.of("--workers", String.valueOf(flink.workers), "--servers", String.valueOf(flink.servers)));
        }
        identity.put(Origin.SPLIT, String.valueOf(data.split).toLowerCase(Locale.ROOT));
        identity.put(
                "--record",
                trace == null ? "not given" : trace.toAbsolutePath().normalize().toString());
        if (files != null) {
            identity.putAll(Map.of("--data", files.fingerprint(), "--report", reports ? "given" : "not given"));
        } else {
            String source = StreamOptions.identityOf(data.path, stream.ends(data.path));
            Map<String, String> settings = new TreeMap<>(format.settings());
            // Until there is a checkpoint to keep it, each start samples a stream anew.
            settings.remove("schema");
            settings.keySet().removeAll(FormatOptions.SIDES);
            identity.put("--data", source + ", read as " + settings);
            // Kafka's source keeps the end offsets in its state.
            identity.put("--until-end", stream.untilEnd ? "given" : "not given");
        }
        labels.addTo(identity, stream.ends(data.path));
        return identity;
    }
}
