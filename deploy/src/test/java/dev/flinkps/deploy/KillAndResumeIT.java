package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.flink.Models;
import dev.flinkps.harness.internal.junit.Sampled;
import dev.flinkps.harness.internal.junit.Sampling;
import dev.flinkps.model.Model;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kills a training process with SIGKILL at random moments, and resumes it each time. */
class KillAndResumeIT {
    private static final int KILLS = Sampling.times(3, 10);
    private static final int EPOCHS = Sampling.times(12, 60);

    @TempDir
    Path folder;

    private final Random random = new Random(1);

    static long numberOf(Path checkpoint) {
        return Long.parseLong(checkpoint.getFileName().toString().substring("chk-".length()));
    }

    /** {@code File} does not mind that checkpoints vanish while they are listed. */
    static Stream<Path> checkpointsIn(File directory) {
        if (directory.getName().startsWith("chk-")) {
            return new File(directory, "_metadata").exists() ? Stream.of(directory.toPath()) : Stream.empty();
        }
        File[] children = directory.listFiles(File::isDirectory);
        return children == null ? Stream.empty() : Arrays.stream(children).flatMap(KillAndResumeIT::checkpointsIn);
    }

    private Optional<Path> latestCheckpoint() {
        return checkpointsIn(folder.resolve("checkpoints").toFile())
                .max(Comparator.comparingLong(KillAndResumeIT::numberOf));
    }

    /** Most kills come soon after a new checkpoint, so that the run moves on. The others hit its start or restore. */
    private void killRepeatedly(Processes processes, Supplier<List<String>> command) throws Exception {
        for (int kill = 0; kill < KILLS; kill++) {
            long before = latestCheckpoint().map(KillAndResumeIT::numberOf).orElse(0L);
            boolean early = kill % 4 == 0;
            Process process = processes.start(command.get());
            try {
                while (!early
                        && latestCheckpoint().map(KillAndResumeIT::numberOf).orElse(0L) <= before) {
                    assertThat(process.waitFor(10, TimeUnit.MILLISECONDS))
                            .as(processes::err)
                            .isFalse();
                }
                assertThat(process.waitFor(random.nextInt(early ? 2500 : 600), TimeUnit.MILLISECONDS))
                        .as(processes::err)
                        .isFalse();
            } finally {
                process.destroyForcibly().waitFor();
            }
        }
    }

    /** On a busy machine, all checkpoints so far may have come before the first example. */
    private void killAfterAnEpochIsCheckpointed(Processes processes, List<String> command) throws Exception {
        Process process = processes.start(command);
        try {
            Await.until("an epoch has ended", () -> processes.err().contains("epoch "));
            long underWay = latestCheckpoint().map(KillAndResumeIT::numberOf).orElse(0L) + 1;
            Await.until(
                    "a later checkpoint is complete",
                    () -> !process.isAlive()
                            || latestCheckpoint().map(KillAndResumeIT::numberOf).orElse(0L) > underWay);
        } finally {
            process.destroyForcibly().waitFor();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"bsp", "async"})
    void trainEndsWithTheBitsOfAnUndisturbedRunOrOfItsOwnReplay(String mode) throws Exception {
        Processes processes = new Processes(folder);
        processes.json("generate --rows 100000 --features 5000 --output clicks");
        String train = "train --data clicks --epochs " + EPOCHS + " --batch-size 256 --consistency " + mode;
        String resumed = train
                + " --output model --checkpoint-dir checkpoints --checkpoint-interval 200ms --resume --record trace";
        killRepeatedly(processes, () -> Processes.flinkPs(resumed));
        killAfterAnEpochIsCheckpointed(processes, Processes.flinkPs(resumed));
        JsonNode result = processes.json(resumed);
        assertThat(result.get("resumed_from_examples").asLong()).isPositive();
        assertThat(result.get("examples").asLong()).isEqualTo(100_000L * EPOCHS);
        assertThat(result.get("model_sha256"))
                .isEqualTo(processes
                        .json(mode.equals("bsp") ? train + " --output undisturbed" : "replay trace")
                        .get("model_sha256"));
        assertThat(latestCheckpoint()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"1h", "200ms"})
    void aKillAsTheModelAppearsLosesNoVersionAndLeavesNoTemporaryFiles(String interval) throws Exception {
        Processes processes = new Processes(folder);
        processes.json("generate --rows 20000 --output clicks");
        String train = "train --data clicks --epochs 3 --output model --publish versions --checkpoint-dir checkpoints"
                + " --resume --checkpoint-interval " + interval;
        Process process = processes.start(Processes.flinkPs(train));
        while (!Model.exists(folder.resolve("model"))) {
            assertThat(process.waitFor(1, TimeUnit.MILLISECONDS))
                    .as(processes::err)
                    .isFalse();
        }
        process.destroyForcibly().waitFor();
        processes.json(train);
        assertThat(Models.openVersion(folder.resolve("versions").toString()).examples())
                .isEqualTo(60_000);
        assertThat(folder.resolve("tmp")).isEmptyDirectory();
        processes.json(train);
        assertThat(processes.err()).contains("already finished");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ssp:2", "async"})
    @Sampled(oneIn = 2)
    void aCountingTableIsExact(String mode) throws Exception {
        Processes processes = new Processes(folder);
        List<String> java = List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dflinkps.soak=" + System.getProperty("flinkps.soak"),
                "-Djava.io.tmpdir=" + folder.resolve("tmp"),
                "-cp",
                System.getProperty("java.class.path"),
                CountingJob.class.getName(),
                mode);
        Supplier<List<String>> command =
                () -> Stream.concat(java.stream(), latestCheckpoint().map(Path::toString).stream())
                        .toList();
        killRepeatedly(processes, command);
        assertThat(latestCheckpoint()).isPresent();
        processes.run(command.get());
        Model model = Model.open(folder.resolve("model"));
        assertThat(model.rows("counts")).isEqualTo(CountingJob.KEYS);
        model.forEachRow("counts", (key, values) -> assertThat(values).containsExactly(CountingJob.EPOCHS));
    }
}
