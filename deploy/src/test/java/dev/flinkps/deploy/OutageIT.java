package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.Scoring;
import dev.flinkps.harness.FlinkCluster;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.Scorer;
import dev.flinkps.publish.VersionInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** The click feed fails for 40,000 rows, while a job in a process of its own publishes to a directory and a topic. */
class OutageIT {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    /** Each version that the scoring job has used, with its score. */
    private static final Map<Long, Float> SCORED = new ConcurrentHashMap<>();

    @TempDir
    Path folder;

    private String versions;
    private Processes processes;
    private Process training;
    private long examples;

    @AfterEach
    void stop() {
        if (training != null) {
            training.destroyForcibly().onExit().join();
        }
    }

    private List<String> clicks(int rows, int seed) throws IOException {
        Path file = folder.resolve("generated-" + seed + ".svm");
        Run.jsonOf("generate --features 2000 --rows " + rows + " --seed " + seed + " --output " + file);
        return Files.readAllLines(file);
    }

    private void arrive(List<String> lines) throws IOException {
        examples += lines.size();
        Files.move(Files.write(folder.resolve("next"), lines), folder.resolve("incoming/" + examples + ".svm"));
    }

    /** Waits for a version with all that has arrived, whose number is above the given one. */
    private VersionInfo learned(long after) throws Exception {
        Predicate<VersionInfo> whole = version -> version.examples() == examples && version.number() > after;
        Await.until(examples + " examples are in a version", () -> {
            assertThat(training.isAlive()).as(processes::err).isTrue();
            return Models.history(versions).stream().anyMatch(whole);
        });
        return Models.history(versions).stream().filter(whole).findFirst().orElseThrow();
    }

    /** As evaluate has it, which shares nothing with the gate but the model's formula. */
    private double lossOf(long version) throws IOException {
        return Run.jsonOf("evaluate --model-dir " + versions + " --version " + version + " --data "
                        + folder.resolve("gate.svm"))
                .get("logloss")
                .asDouble();
    }

    private void scoreForEver(String record) throws Exception {
        StreamExecutionEnvironment env = FLINK.environment(
                new Configuration().set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofHours(1)));
        DataStream<Long> slowTicks = env.setParallelism(1)
                .fromSequence(0, Long.MAX_VALUE - 1)
                .map(tick -> {
                    LockSupport.parkNanos(20_000_000);
                    return tick;
                });
        Scorer<Long, Float> scorer =
                (tick, version) -> RecordScorer.of((ModelVersion) version).score(record);
        Scoring.fromDirectory(versions)
                .score("score", slowTicks, scorer, Types.FLOAT)
                .filter(score -> SCORED.put(score.f0, score.f1) == null);
        env.executeAsync();
    }

    private void assertBothServe(Served http, String record, long number, long rowsOf) throws Exception {
        float expected = RecordScorer.of(Models.openVersion(versions, rowsOf)).score(record);
        Await.until(
                "both readers have version " + number,
                () -> SCORED.containsKey(number)
                        && http.get("/v1/models/model").body().contains("\"model_version\":\"" + number + "\""));
        assertThat(http.ask("predict", List.of('"' + record + '"'))
                        .json()
                        .at("/predictions/0")
                        .floatValue())
                .isEqualTo(expected);
        assertThat(SCORED).containsEntry(number, expected);
        assertThat(Collections.max(SCORED.keySet())).isEqualTo(number);
    }

    @Test
    void readersNeverGetAWorseVersionAndARollbackReachesThem() throws Exception {
        versions = Files.createDirectories(folder.resolve("versions")).toString();
        Files.createDirectories(folder.resolve("incoming"));
        String record = Files.readAllLines(Files.write(folder.resolve("gate.svm"), clicks(3000, 9)))
                .get(0);
        String topic = Broker.shared().topic("gated-versions");
        List<String> command = Processes.flinkPs(
                "train --data incoming --watch --format libsvm --output model --batch-size 128"
                        + " --publish versions --publish " + topic
                        + " --publish-every 500ms --keep 1000 --gate-data gate.svm"
                        + " --checkpoint-dir checkpoints --checkpoint-interval 500ms --resume --report report.html --json");
        processes = new Processes(folder);
        arrive(clicks(5000, 1));
        training = processes.start(command);
        long early = learned(0).number();
        scoreForEver(record);
        arrive(clicks(35_000, 2));
        learned(0);

        List<String> silent = clicks(40_000, 3).stream()
                .map(line -> line.replaceFirst("^\\S+", "0"))
                .toList();
        arrive(silent.subList(0, 20_000));
        learned(0);
        try (Served http = Served.of(LiveModel.at(versions));
                LiveModel fromTopic = LiveModel.of(KafkaTopic.parse(topic))) {
            long good = Models.servedVersion(versions).orElseThrow();
            assertBothServe(http, record, good, good);
            long back = Run.jsonOf("rollback " + versions + " --to " + early)
                    .get("version")
                    .asLong();
            assertBothServe(http, record, back, early);

            training.destroyForcibly().waitFor();
            training = processes.start(command);
            arrive(silent.subList(20_000, 40_000));
            VersionInfo worst = learned(back);
            assertThat(worst.reasons()).hasSize(3).anyMatch(reason -> reason.contains("more than 5% above"));
            Await.until(
                    "the progress shows it",
                    () -> processes.err().contains(worst.reasons().get(0)));
            Await.until(
                    "the topic's reader has a version",
                    () -> fromTopic.current().isPresent());
            assertThat(fromTopic.current().orElseThrow().version()).isEqualTo(String.valueOf(good));

            arrive(clicks(100_000, 4));
            assertThat(learned(0).reasons()).containsExactly("a rollback holds the directory until it is released");
            assertBothServe(http, record, back, early);
            Run.jsonOf("rollback " + versions + " --release");
            arrive(clicks(1000, 5));
            long recovered = learned(0).number();
            assertBothServe(http, record, recovered, recovered);
            assertThat(http.model().problems()).isZero();
            assertNoneWasWorse(good, worst.number(), recovered);
        }
        assertTheRunTells();
    }

    private void assertNoneWasWorse(long good, long worst, long recovered) throws IOException {
        double best = Double.POSITIVE_INFINITY;
        double highest = 0;
        List<VersionInfo> passed = Models.history(versions).stream()
                .filter(version -> !version.heldBack())
                .toList();
        assertThat(passed).map(VersionInfo::number).containsAll(SCORED.keySet());
        for (VersionInfo version :
                passed.stream().filter(version -> version.rollbackOf() == 0).toList()) {
            double loss = lossOf(version.number());
            assertThat(version.figures().get("loss")).isCloseTo(loss, within(1e-5));
            highest = Math.max(highest, loss / best);
            best = Math.min(best, loss);
        }
        assertThat(highest).isBetween(0.5, 1.05);
        assertThat(lossOf(worst)).isGreaterThan(2 * best);
        System.out.printf(
                Locale.ROOT,
                "Loss served in the outage %.4f, held back %.4f, recovered %.4f; at most %.4f times the best before.%n",
                lossOf(good),
                lossOf(worst),
                lossOf(recovered),
                highest);
    }

    private void assertTheRunTells() throws Exception {
        training.destroy();
        training.waitFor();
        JsonNode result = new ObjectMapper().readTree(folder.resolve("out").toFile());
        JsonNode listed = Run.jsonOf("inspect " + versions);
        assertThat(result.get("last_passed_version")).isEqualTo(listed.get("served"));
        assertThat(result.get("versions_held_back").asInt()).isGreaterThanOrEqualTo((int)
                Models.history(versions).stream().filter(VersionInfo::heldBack).count());
        assertThat(processes.err()).contains("Warning: versions is rolled back");
        assertThat(List.of(
                        processes.err(),
                        result.toString(),
                        listed.toString(),
                        Files.readString(folder.resolve("report.html"))))
                .allSatisfy(text -> assertThat(text).contains("more than 5% above", "a rollback holds the directory"));
    }
}
