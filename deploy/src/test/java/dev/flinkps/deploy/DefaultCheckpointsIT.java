package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.flink.Models;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streams that were given no --checkpoint-dir. */
class DefaultCheckpointsIT {
    @TempDir
    Path folder;

    private Processes processes;

    @BeforeEach
    void makeFolder() throws IOException {
        processes = new Processes(folder);
        Files.createDirectory(folder.resolve("in"));
    }

    private void arrive(int seed) throws IOException {
        Run.jsonOf("generate --rows 1000 --seed " + seed + " --output " + folder.resolve("in/" + seed + ".csv"));
    }

    private boolean hasPublished(long examples) throws IOException {
        return Models.history(folder.resolve("versions").toString()).stream()
                .anyMatch(version -> version.examples() == examples);
    }

    private Process startUntil(String command, Callable<Boolean> condition) throws Exception {
        Process job = processes.start(Processes.flinkPs(command));
        try {
            Await.until("the job has come so far", () -> {
                assertThat(job.isAlive()).as(processes::err).isTrue();
                return condition.call();
            });
            return job;
        } catch (Exception | AssertionError e) {
            job.destroyForcibly();
            throw e;
        }
    }

    private JsonNode stop(Process job) throws Exception {
        job.toHandle().destroy();
        assertThat(job.waitFor()).as(processes::err).isZero();
        return new ObjectMapper().readTree(folder.resolve("out").toFile());
    }

    @Test
    void theSameCommandGoesOnAfterAKillAndAnotherMustSayThatItStartsAfresh() throws Exception {
        String command =
                "train --json --watch --data in --output model --publish versions --publish-every 200ms --checkpoint-interval 200ms";
        arrive(1);
        startUntil(command + " --overwrite", () -> hasPublished(1000))
                .destroyForcibly()
                .waitFor();
        Files.delete(folder.resolve("in/1.csv"));
        arrive(2);

        JsonNode resumed = stop(startUntil(command + " --overwrite --workers 3", () -> hasPublished(2000)));
        assertThat(resumed.get("resumed_from_examples").asInt()).isEqualTo(1000);
        assertThat(resumed.get("examples").asInt()).isEqualTo(2000);

        String again = "train --watch --data " + folder.resolve("in") + " --output " + folder.resolve("model");
        Run.of(again + " --model fm").isRefused("pass --overwrite");
        Run.of(again + " --warm-start " + folder.resolve("model")).isRefused("--warm-start was not given");
        Run.of(again + " --model fm --overwrite --publish-every 1s").isRefused("need --publish");

        arrive(3);
        assertThat(stop(startUntil(command, () -> hasPublished(3000)))
                        .get("resumed_from_examples")
                        .asInt())
                .as("refusals have lost nothing")
                .isEqualTo(2000);

        Files.delete(folder.resolve("in/2.csv"));
        FileUtils.deleteDirectory(folder.resolve("versions").toFile());
        assertThat(stop(startUntil(command + " --overwrite --lr 0.2", () -> hasPublished(1000)))
                        .get("examples")
                        .asInt())
                .isEqualTo(1000);
    }

    @Test
    void aWatchedFileThatGrowsAfterItWasLearnedEndsTheJob() throws Exception {
        arrive(1);
        Process job = startUntil(
                "train --watch --data in --output model --publish versions --publish-every 200ms --checkpoint-interval 200ms",
                () -> hasPublished(1000));
        Path file = folder.resolve("in/1.csv");
        Files.writeString(file, Files.readAllLines(file).get(1) + "\n", StandardOpenOption.APPEND);
        assertThat(job.waitFor()).isEqualTo(2);
        assertThat(processes.err()).contains("1.csv has grown");
    }

    @Test
    void aTopicThatIsReadToItsEndLeavesNoneAndIsReadAgainNextTime() throws Exception {
        String topic = Broker.shared().topic("default-checkpoints");
        String command =
                "train --until-end --format json --overwrite --data " + topic + " --output " + folder.resolve("model");
        for (int night = 1; night <= 2; night++) {
            Run.jsonOf("generate --format json --rows 500 --output " + topic);
            assertThat(Run.jsonOf(command).get("examples").asInt()).isEqualTo(500 * night);
            assertThat(folder.resolve("model.checkpoints")).doesNotExist();
        }
    }

    @Test
    void aFullDiskIsNamedInOneLine() throws Exception {
        arrive(1);
        Files.createDirectory(folder.resolve("small"));
        // The mount is private to the process, and ends with it.
        List<String> mounting =
                List.of("unshare", "-rm", "sh", "-c", "mount -t tmpfs -o size=64k none small && exec \"$@\"", "sh");
        Assumptions.assumeTrue(
                processes
                                .start(Stream.concat(
                                                Stream.of("env"), Stream.concat(mounting.stream(), Stream.of("true")))
                                        .toList())
                                .waitFor()
                        == 0,
                "this system lets no process mount a small disk");
        Process job = processes.start(Stream.concat(
                        mounting.stream(),
                        Processes.flinkPs(
                                "train --watch --data in --output model --checkpoint-dir small --checkpoint-interval 200ms -D restart-strategy.type=none")
                                .stream())
                .toList());
        assertThat(job.waitFor()).isEqualTo(1);
        assertThat(processes.err()).contains("to small: the disk is full").doesNotContain("\tat ");
    }
}
