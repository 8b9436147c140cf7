package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.cli.Run;
import dev.flinkps.cli.SharedData;
import dev.flinkps.harness.internal.junit.Sampling;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The job jar on the Flink distributions that {@code FLINK_PS_STOCK_FLINKS} lists, started with their own scripts. */
class StockFlinkIT {
    @TempDir
    Path folder;

    private String a9a(String output) {
        return "train --epochs 2 --checkpoint-dir " + folder.resolve(output + "-checkpoints")
                + " --checkpoint-interval 500ms --output " + folder.resolve(output) + " --data "
                + SharedData.file("a9a/a9a.gz");
    }

    private String sha256(String model) throws IOException {
        return Model.open(folder.resolve(model)).sha256();
    }

    @ParameterizedTest
    @MethodSource("dev.flinkps.deploy.StockFlink#distributions")
    void theJobJarGivesTheSameBitsInSessionAndApplicationMode(String home) throws Exception {
        try (StockFlink flink = new StockFlink(home, folder, Map.of("taskmanager.numberOfTaskSlots", "2"))) {
            runInSession(flink);
            // FailoverIT runs the first distribution in application mode.
            if (StockFlink.distributions().skip(Sampling.times(1, 0)).anyMatch(home::equals)) {
                runAsApplication(flink);
            }
        }
    }

    private void runInSession(StockFlink flink) throws Exception {
        Processes processes = new Processes(folder);
        Run.jsonOf(a9a("embedded"));

        flink.daemon("jobmanager.sh start-foreground");
        flink.daemon("taskmanager.sh start-foreground");
        Await.until(
                "the cluster is up",
                () -> flink.rest.get("/overview").path("slots-total").asInt() == 2);
        assertThat(processes.run(flink.script("flink run " + StockFlink.JAR + " " + a9a("session"))))
                .contains(sha256("embedded"));

        Broker broker = Broker.shared();
        String clicks = "clicks-" + folder.getFileName();
        String predictions = "predictions-" + folder.getFileName();
        String topic = broker.topic(clicks);
        broker.send(IntStream.range(0, 100)
                .mapToObj(i -> new ProducerRecord<String, String>(clicks, "1 " + i + ":1"))
                .toList());
        processes.run(
                flink.script("flink run " + StockFlink.JAR + " train --until-end --data " + topic + " --predictions "
                        + broker.topic(predictions) + " --output own --checkpoint-dir own-checkpoints "
                        + CountPushes.options(folder)));
        List<Float> counts = new ArrayList<>();
        Model.open(folder.resolve("own")).forEachRow("weights", (key, values) -> counts.add(values[0]));
        assertThat(counts).hasSize(100).containsOnly(1f);
        assertThat(broker.committed(predictions)).hasSize(100);
        flink.killAll();
    }

    private void runAsApplication(StockFlink flink) throws Exception {
        Process application = flink.application(a9a("application"));
        flink.daemon("taskmanager.sh start-foreground");
        assertThat(application.waitFor()).isZero();
        assertThat(sha256("application")).isEqualTo(sha256("embedded"));
    }
}
