package dev.flinkps.cli.internal.cluster;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.internal.flink.ClusterAddress;
import dev.flinkps.cli.internal.flink.FlinkSettings;
import dev.flinkps.cli.internal.flink.JobJar;
import dev.flinkps.flink.io.Locations;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.configuration.MemorySize;

/** The configuration and the command lines of a {@link LocalCluster}. */
public record ClusterSettings(Path directory, int slots, MemorySize heap, Map<String, String> own) {
    static final String LOOPBACK = "127.0.0.1";

    void write(int restPort, int rpcPort) throws IOException {
        Map<String, Object> config =
                new TreeMap<>(FlinkSettings.fromEnvironment().toMap());
        Stream.of(
                        "rest.address",
                        "rest.bind-address",
                        "jobmanager.rpc.address",
                        "jobmanager.bind-host",
                        "taskmanager.host",
                        "taskmanager.bind-host")
                .forEach(key -> config.put(key, LOOPBACK));
        config.put(ClusterAddress.LOCAL_MARKER, true);
        config.put("rest.port", restPort);
        config.put("jobmanager.rpc.port", rpcPort);
        config.put("web.refresh-interval", "1 s");
        config.put("metrics.fetcher.update-interval", "1 s");
        config.put("heartbeat.interval", "1 s");
        config.put("heartbeat.timeout", "30 s");
        config.put("taskmanager.load-balance.mode", "SLOTS");

        String scratch = Files.createDirectories(directory.resolve("tmp")).toString();
        config.put("io.tmp.dirs", scratch);
        config.put("web.tmpdir", scratch);
        config.put("execution.checkpointing.dir", Locations.ofFile(directory.resolve("checkpoints")));
        config.put("execution.checkpointing.savepoint-dir", Locations.ofFile(directory.resolve("savepoints")));
        config.putAll(own);
        List<String> lines = new ArrayList<>();
        for (Map.Entry<String, Object> entry : config.entrySet()) {
            // JSON values are YAML values, whatever a path holds.
            lines.add(entry.getKey() + ": " + new ObjectMapper().writeValueAsString(entry.getValue()));
        }
        Files.write(Files.createDirectories(directory.resolve("conf")).resolve("config.yaml"), lines);
    }

    List<String> jobManager(Path log) {
        return java(log, 768, "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint");
    }

    /** Flink's scripts work these sizes out. Without them each must be given. */
    List<String> taskManager(Path log) {
        List<String> command =
                java(log, heap.getMebiBytes(), "org.apache.flink.runtime.taskexecutor.TaskManagerRunner");
        command.addAll(
                command.indexOf("-cp"),
                Arrays.stream(own.getOrDefault("env.java.opts.taskmanager", "").split("\\s+", -1))
                        .filter(word -> !word.isEmpty())
                        .toList());
        Stream.of(
                        "numberOfTaskSlots=" + slots,
                        "cpu.cores=" + slots,
                        "memory.framework.heap.size=128m",
                        "memory.framework.off-heap.size=128m",
                        "memory.task.heap.size=" + (heap.getMebiBytes() - 128) + "m",
                        "memory.task.off-heap.size=0b",
                        "memory.network.min=256m",
                        "memory.network.max=256m",
                        "memory.managed.size=" + 128 * slots + "m",
                        "memory.jvm-metaspace.size=256m",
                        "memory.jvm-overhead.min=192m",
                        "memory.jvm-overhead.max=192m")
                .forEach(setting -> command.addAll(List.of("-D", "taskmanager." + setting)));
        return command;
    }

    private List<String> java(Path log, int heapMebiBytes, String main) {
        // Flink alone, so that our classes come with each job, as on any cluster.
        String classPath = Arrays.stream(
                        System.getProperty("java.class.path", "").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath())
                .filter(entry -> !entry.getFileName().equals(JobJar.path().getFileName()))
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
        // In a session of its own, a process outlives the terminal.
        List<String> command = new ArrayList<>(
                Files.isExecutable(Path.of("/usr/bin/setsid")) ? List.of("/usr/bin/setsid") : List.of());
        command.addAll(List.of(
                Path.of(System.getProperty("java.home", ""), "bin", "java").toString(),
                "-Xms" + heapMebiBytes + "m",
                "-Xmx" + heapMebiBytes + "m",
                // Only a ceiling. Deep nets keep their weights and batches there, beside Flink's network buffers.
                "-XX:MaxDirectMemorySize=" + (512 + heapMebiBytes) + "m",
                "-XX:+UseParallelGC",
                "-XX:+IgnoreUnrecognizedVMOptions",
                // As in the launcher: huge pages for the row cache, and the optimizing compiler kept off start-up code.
                "-XX:+UseTransparentHugePages",
                "-XX:Tier4InvocationThreshold=100000",
                "-XX:Tier4CompileThreshold=300000",
                "-XX:Tier4BackEdgeThreshold=400000",
                // Code that runs once for each message would take minutes to reach those counts, so it keeps the usual
                // ones.
                "-XX:CompileCommand=quiet",
                "-XX:CompileCommand=CompileThresholdScaling,org.apache.flink.shaded.netty4.*::*,0.05",
                "-XX:CompileCommand=CompileThresholdScaling,org.apache.flink.runtime.io.*::*,0.05",
                "-XX:CompileCommand=CompileThresholdScaling,org.apache.flink.streaming.runtime.*::*,0.05",
                "--add-opens=java.base/java.util=ALL-UNNAMED",
                "--add-opens=java.base/java.lang=ALL-UNNAMED",
                "-Djava.io.tmpdir=" + directory.resolve("tmp"),
                "-Dlog.file=" + log,
                "-Dorg.slf4j.simpleLogger.showDateTime=true",
                "-Dorg.slf4j.simpleLogger.dateTimeFormat=yyyy-MM-dd HH:mm:ss.SSS",
                "-cp",
                classPath,
                main,
                "--configDir",
                directory.resolve("conf").toString()));
        return command;
    }
}
