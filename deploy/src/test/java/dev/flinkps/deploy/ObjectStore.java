package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.plugin.DefaultPluginManager;
import org.apache.flink.core.plugin.DirectoryBasedPluginFinder;
import org.junit.jupiter.api.Assumptions;

/** A real S3 server in a process of its own: the SeaweedFS that {@code FLINK_PS_WEED} names, with one bucket. */
final class ObjectStore implements AutoCloseable {
    private static final List<String> PORTS = List.of(
            "s3.port",
            "filer.port",
            "master.port",
            "volume.port",
            "s3.port.grpc",
            "filer.port.grpc",
            "master.port.grpc",
            "volume.port.grpc");

    private final Processes processes;
    private final int[] ports = Await.freePorts(PORTS.size());
    private Process process;

    ObjectStore(Path folder) throws Exception {
        Assumptions.assumeTrue(System.getenv("FLINK_PS_WEED") != null, "FLINK_PS_WEED names no S3 server");
        processes = new Processes(Files.createDirectories(folder));
        Files.writeString(folder.resolve("users.json"), """
                {"identities": [{"name": "test", "actions": ["Admin", "Read", "Write", "List"],
                                 "credentials": [{"accessKey": "test", "secretKey": "test-secret"}]}]}""");
        start();
    }

    /** Also after {@link #kill}, with all that it had. */
    void start() throws Exception {
        List<String> command = new ArrayList<>(List.of(
                System.getenv("FLINK_PS_WEED"),
                "-logdir=.",
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-s3",
                "-s3.config=users.json",
                "-s3.port.iceberg=0",
                "-master.volumeSizeLimitMB=256",
                "-volume.max=64",
                "-master.telemetry=false"));
        IntStream.range(0, ports.length).forEach(i -> command.add("-" + PORTS.get(i) + "=" + ports[i]));
        process = processes.start(command);
        Await.until("the S3 server takes a file", () -> {
            assertThat(process.isAlive()).as(processes::err).isTrue();
            try {
                return new Rest("127.0.0.1:" + ports[1]).send("PUT", "/buckets/bucket/ready", "ready") < 300
                        && new Rest("127.0.0.1:" + ports[0]).send("GET", "/status", "") == 200;
            } catch (IOException e) {
                return false;
            }
        });
    }

    /** Flink's settings, with pools that are smaller than a model has parts. */
    Map<String, String> settings() {
        return Map.of(
                "s3.endpoint", "http://127.0.0.1:" + ports[0],
                "s3.path.style.access", "true",
                "s3.access-key", "test",
                "s3.secret-key", "test-secret",
                "s3.entropy.key", "_entropy_",
                "fs.s3a.aws.credentials.provider", "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider",
                "fs.s3a.connection.maximum", "12",
                "presto.s3.max-connections", "12");
    }

    /** Lets this process reach it, through Hadoop's plugin as {@code s3a} and through Presto's as {@code s3p}. */
    void connect() throws IOException {
        assertThat(System.getenv("AWS_EC2_METADATA_DISABLED")).isEqualTo("true");
        FileSystem.initialize(
                Configuration.fromMap(settings()),
                new DefaultPluginManager(
                        new DirectoryBasedPluginFinder(Processes.ROOT.resolve("deploy/target/plugins")).findPlugins(),
                        CoreOptions.getPluginParentFirstLoaderPatterns(new Configuration())));
    }

    void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }
}
