package dev.flinkps.cli.internal.bench;

import static dev.flinkps.ml.settings.CommandSettings.CLUSTER;
import static dev.flinkps.ml.settings.ServerSettings.CACHE_MEMORY;
import static dev.flinkps.ml.settings.ServerSettings.SERVERS;
import static dev.flinkps.ml.settings.ServerSettings.WORKERS;

import dev.flinkps.cli.internal.cluster.ClusterSettings;
import dev.flinkps.cli.internal.cluster.LocalCluster;
import dev.flinkps.cli.internal.files.ScratchDirectory;
import dev.flinkps.cli.internal.flink.FlinkTarget;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.metric.Metrics;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.spec.Spec;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.runtime.util.Hardware;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "publish",
        description =
                "Start two TaskManagers with two readers each, and time versions from their cut until every reader has them, beside a plain socket copy.")
final class PublishBench extends ReportingCommand {
    private static final int SOCKET_COPIES = 5;

    @Option(
            names = "--megabytes",
            paramLabel = "N",
            description = "The model's values, in rows of 4 KiB (default: ${DEFAULT-VALUE}).")
    private int megabytes = 400;

    @Option(
            names = "--versions",
            paramLabel = "N",
            description = "Full versions to time, after five to warm up (default: ${DEFAULT-VALUE}).")
    private int versions = 20;

    @Option(names = "-D", paramLabel = "KEY=VALUE", description = "A setting of the cluster. May be repeated.")
    private Map<String, String> given = new TreeMap<>();

    @Override
    public Integer call() throws Exception {
        Require.between("--megabytes", megabytes, 1, 2000);
        long memory = Hardware.getSizeOfPhysicalMemory() >> 20;
        long needed = 4096 + 22L * megabytes;
        Require.that(
                memory <= 0 || needed <= memory,
                "--megabytes " + megabytes + " needs " + needed + " MiB, and this machine has " + memory + ".");
        Require.between("--versions", versions, 1, 200);
        int rows = (int) (megabytes * 1_000_000L / Float.BYTES / PublishLoad.WIDTH);
        long bytes = (long) rows * PublishLoad.WIDTH * Float.BYTES;
        Metrics full;
        Metrics changes;
        try (ScratchDirectory scratch = new ScratchDirectory();
                LocalCluster cluster = LocalCluster.open(scratch.path().resolve("cluster"))) {
            Thread hook = new Thread(() ->
                    cluster.members().forEach(member -> member.process().ifPresent(ProcessHandle::destroyForcibly)));
            Runtime.getRuntime().addShutdownHook(hook);
            try {
                terminal.err()
                        .println("Starting a cluster, and publishing " + (PublishLoad.WARM_UP + versions)
                                + " versions.");
                cluster.start(
                        new ClusterSettings(
                                cluster.directory(), 2, MemorySize.ofMebiBytes(1024 + 10L * megabytes), settings()),
                        2,
                        0);
                full = run(cluster, scratch.path(), new PublishLoad(rows, versions, false));
                changes = run(cluster, scratch.path(), new PublishLoad(rows, 1, true));
            } finally {
                cluster.stop();
                Runtime.getRuntime().removeShutdownHook(hook);
            }
        }
        double[] seconds = IntStream.range(0, versions)
                .mapToDouble(i -> full.sum("seconds " + i))
                .sorted()
                .toArray();
        double socket = socketCopySeconds((int) bytes);
        report.put("model_bytes", bytes)
                .put("bytes_per_process", Math.round(full.sum("bytes")))
                .put("seconds", seconds[versions / 2])
                .put("slowest_seconds", seconds[versions - 1])
                .put("socket_copy_seconds", socket)
                .put("times_socket_copy", seconds[versions / 2] / socket)
                .put("bytes_for_1_percent", Math.round(changes.sum("bytes")))
                .print(terminal.out());
        return 0;
    }

    /** Netty's cost is mostly for each buffer. With regions this small, G1 never copies a chunk. */
    private Map<String, String> settings() {
        Map<String, String> settings = new TreeMap<>(Map.of(
                "taskmanager.memory.segment-size", "256kb",
                "env.java.opts.taskmanager",
                        "-XX:-UseParallelGC -XX:+UseG1GC -XX:G1HeapRegionSize=1m -XX:+AlwaysPreTouch"));
        settings.putAll(given);
        return settings;
    }

    private Metrics run(LocalCluster cluster, Path scratch, PublishLoad load) throws Exception {
        FlinkTarget flink = new FlinkTarget(Spec.EMPTY
                .with(CLUSTER, cluster.address().toString())
                .with(WORKERS, 4)
                .with(SERVERS, 4)
                .with(CACHE_MEMORY, MemorySize.ofMebiBytes(16 + megabytes / 3)));
        StreamExecutionEnvironment env =
                flink.environment(scratch, new Configuration(), flink.jarsFor(PublishBench.class));
        Training<Long> training =
                flink.size(ParameterServer.on(env)).publish(load.publishing()).run(load.plan(), Types.LONG);
        training.versions().score("reader", training.outputs(), PublishLoad::look, Types.LONG);
        return training.progress(env.execute("flink-ps bench publish").getAllAccumulatorResults())
                .metrics();
    }

    /** The median time for the bytes to go once from one thread's memory to another's. */
    private static double socketCopySeconds(int bytes) throws Exception {
        byte[] from = new byte[bytes];
        byte[] to = new byte[bytes];
        Arrays.fill(from, (byte) 1);
        double[] seconds = new double[SOCKET_COPIES];
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                Socket sender = new Socket(server.getInetAddress(), server.getLocalPort());
                Socket receiver = server.accept()) {
            for (int i = 0; i < seconds.length; i++) {
                FutureTask<Integer> received =
                        new FutureTask<>(() -> receiver.getInputStream().readNBytes(to, 0, bytes));
                long start = System.nanoTime();
                new Thread(received).start();
                sender.getOutputStream().write(from);
                received.get();
                seconds[i] = (double) (System.nanoTime() - start) / 1e9;
            }
        }
        Arrays.sort(seconds);
        return seconds[SOCKET_COPIES / 2];
    }
}
