package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.model.Model;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The job jar on the Flink distributions that {@code FLINK_PS_STOCK_FLINKS} lists, started with their own scripts. */
class StockFlinkIT {
    private static final String JAR =
            Processes.ROOT.resolve("examples/target/flink-ps-job.jar").toString();

    @TempDir
    Path folder;

    private final List<Process> started = new ArrayList<>();

    static Stream<String> distributions() {
        return Arrays.stream(
                System.getenv().getOrDefault("FLINK_PS_STOCK_FLINKS", "none").split(":", -1));
    }

    @AfterEach
    void stopProcesses() {
        for (Process process : started) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
        started.clear();
    }

    /** The distribution's configuration, on loopback and on free ports. */
    private Rest configure(String home) throws IOException {
        Assumptions.assumeFalse(home.equals("none"), "FLINK_PS_STOCK_FLINKS names no Flink distribution");
        int[] ports = Await.freePorts(2);
        Path conf = Files.createDirectories(folder.resolve("conf"));
        List<String> config = new ArrayList<>(List.of(
                "rest.port: " + ports[0],
                "jobmanager.rpc.port: " + ports[1],
                "taskmanager.numberOfTaskSlots: 2",
                "jobmanager.memory.process.size: 1600m",
                "taskmanager.memory.process.size: 1728m",
                "io.tmp.dirs: " + folder,
                "web.tmpdir: " + folder,
                Files.readAllLines(Path.of(home, "conf", "config.yaml")).stream()
                        .filter(line -> line.contains("--add-opens"))
                        .findFirst()
                        .orElseThrow()
                        .replaceFirst("^\\s*all:", "env.java.opts.all:")));
        Stream.of(
                        "rest.address",
                        "rest.bind-address",
                        "jobmanager.rpc.address",
                        "jobmanager.bind-host",
                        "taskmanager.host",
                        "taskmanager.bind-host")
                .forEach(key -> config.add(key + ": 127.0.0.1"));
        Files.write(conf.resolve("config.yaml"), config);
        for (File file : new File(home, "conf").listFiles((unused, name) -> name.startsWith("log4j"))) {
            Files.copy(file.toPath(), conf.resolve(file.getName()));
        }
        return new Rest("127.0.0.1:" + ports[0]);
    }

    private List<String> script(String home, String arguments) throws IOException {
        return Stream.concat(
                        Stream.of(
                                "env",
                                "FLINK_CONF_DIR=" + folder.resolve("conf"),
                                "FLINK_LOG_DIR=" + Files.createDirectories(folder.resolve("log")),
                                "FLINK_PID_DIR=" + folder,
                                "bash"),
                        Arrays.stream((home + "/bin/" + arguments).split(" ", -1)))
                .toList();
    }

    private Process daemon(String home, String arguments) throws IOException {
        Process process = new Processes(Files.createTempDirectory(folder, "daemon")).start(script(home, arguments));
        started.add(process);
        return process;
    }

    private String a9a(String output) {
        return "train --epochs 2 --checkpoint-dir " + folder.resolve(output + "-checkpoints")
                + " --checkpoint-interval 500ms --output " + folder.resolve(output) + " --data "
                + Processes.shared("a9a/a9a.gz");
    }

    private String sha256(String model) throws IOException {
        return Model.open(folder.resolve(model)).sha256();
    }

    @ParameterizedTest
    @MethodSource("distributions")
    void theJobJarGivesTheSameBitsInSessionAndApplicationMode(String home) throws Exception {
        Rest rest = configure(home);
        Processes processes = new Processes(folder);
        processes.json(a9a("embedded"));

        daemon(home, "jobmanager.sh start-foreground");
        daemon(home, "taskmanager.sh start-foreground");
        Await.until(
                "the cluster is up",
                () -> rest.get("/overview").path("slots-total").asInt() == 2);
        assertThat(processes.run(script(home, "flink run " + JAR + " " + a9a("session"))))
                .contains(sha256("embedded"));

        try (Broker broker = new Broker(folder.resolve("kafka"))) {
            String topic = broker.topic("clicks");
            broker.send(IntStream.range(0, 100)
                    .mapToObj(i -> new ProducerRecord<String, String>("clicks", "1 " + i + ":1"))
                    .toList());
            processes.run(script(
                    home,
                    "flink run " + JAR + " train --until-end --data " + topic + " --predictions "
                            + broker.topic("predictions") + " --output own --checkpoint-dir own-checkpoints "
                            + CountPushes.options(folder)));
            List<Float> counts = new ArrayList<>();
            Model.open(folder.resolve("own")).forEachRow("weights", (key, values) -> counts.add(values[0]));
            assertThat(counts).hasSize(100).containsOnly(1f);
            assertThat(broker.committed("predictions")).hasSize(100);
        }
        stopProcesses();

        Process application = daemon(
                home,
                "standalone-job.sh start-foreground --job-classname dev.flinkps.cli.JobMain --jars " + JAR + " -- "
                        + a9a("application"));
        daemon(home, "taskmanager.sh start-foreground");
        assertThat(application.waitFor()).isZero();
        assertThat(sha256("application")).isEqualTo(sha256("embedded"));
    }
}
