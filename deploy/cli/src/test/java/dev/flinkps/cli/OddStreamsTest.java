package dev.flinkps.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Watched folders with entries and records that once ended a stream, or stopped it without a sign. */
class OddStreamsTest {
    @TempDir
    Path folder;

    private Path in;

    @BeforeEach
    void makeFolder() throws IOException {
        in = Files.createDirectory(folder.resolve("in"));
    }

    private Run watch(String options) {
        return Run.of(
                "train --json --watch --resume --format libsvm --workers 1 --servers 1 " + options,
                "--data",
                in,
                "--output",
                folder.resolve("model"),
                "--checkpoint-dir",
                folder.resolve("checkpoints"));
    }

    /** Each run stops after a second, wherever that is, so it is resumed until it has read everything. */
    private JsonNode watchUntil(int records, String options) throws IOException {
        JsonNode result = watch("--stop-after 1s" + options).json();
        for (int run = 0;
                run < 10
                        && result.get("examples").asInt()
                                        + result.get("dead_letters").asInt()
                                < records;
                run++) {
            result = watch("--stop-after 1s" + options).json();
        }
        return result;
    }

    @Test
    @Timeout(value = 2, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void entriesThatCannotBeReadAreReportedAndTheOthersLearned() throws Exception {
        Files.writeString(in.resolve("12:30.svm"), "1 1:1\n");
        Files.writeString(in.resolve("half.svm._COPYING_"), "1 2:1\n");
        Files.writeString(in.resolve("z.svm"), "0 3:1\n");
        Files.createSymbolicLink(in.resolve(".hidden"), Path.of("nowhere"));
        Files.createSymbolicLink(in.resolve("dangling"), Path.of("nowhere"));
        assertThat(new ProcessBuilder("bash", "-c", "mkfifo pipe && echo 1 4:1 >$'caf\\xe9.svm'")
                        .directory(in.toFile())
                        .start()
                        .waitFor())
                .isZero();
        JsonNode result = watchUntil(5, "");
        assertThat(result.get("examples").asInt()).isEqualTo(2);
        assertThat(result.get("dead_letters").asInt()).isEqualTo(3);
        Run.of("train --data", in, "--output", folder.resolve("other")).isRefused("has a name that is not valid");
    }

    @Test
    void filesAreFoundWhileOthersAreRenamed() throws Exception {
        for (int i = 0; i < 300; i++) {
            Files.writeString(in.resolve(i + ".svm"), "1 1:1\n");
        }
        AtomicBoolean running = new AtomicBoolean(true);
        FutureTask<Void> renamer = new FutureTask<>(() -> {
            Path file = Files.createFile(in.resolve(".0"));
            for (int i = 1; running.get(); i++) {
                file = Files.move(file, in.resolve("." + i));
                LockSupport.parkNanos(100_000);
            }
            return null;
        });
        new Thread(renamer).start();
        try {
            assertThat(watchUntil(300, "").get("examples").asInt()).isEqualTo(300);
        } finally {
            running.set(false);
            renamer.get();
        }
    }

    @Test
    void aFolderThatHasGoneFailsTheJob() throws Exception {
        FutureTask<Run> run = new FutureTask<>(() -> watch(
                "--stop-after 90s -D restart-strategy.type=fixed-delay -D restart-strategy.fixed-delay.delay=2s"));
        new Thread(run).start();
        while (!Files.exists(folder.resolve("checkpoints/run.json"))) {
            LockSupport.parkNanos(10_000_000);
        }
        Files.delete(in);
        run.get().isRefused("does not exist");
        assertThat(run.get().err()).contains("The job had a failure");
    }

    @ParameterizedTest
    @CsvSource({
        "linear, 1 777:1e-18, 1 777:1e12",
        "linear, 1 777:1e-18, 1 777:1",
        "linear, 1 1:1, 1e-21 777:1",
        "linear, 1 1:1, 1e30 1:1",
        "linear --no-scale, 1 1:1, 1e12 1:1e12",
        "logistic, 1 777:1e-18, 0 777:1e12",
        "fm, 1 777:1e-18 1:1, 0 777:1e12 1:1"
    })
    void oneRecordNeitherEndsAStreamNorSpoilsItsLoss(String model, String first, String later) throws IOException {
        String usual = "1 1:1\n0 2:1\n".repeat(20);
        Files.writeString(in.resolve("a.svm"), first + "\n" + usual + later + "\n" + usual);
        JsonNode result = watchUntil(82, " --batch-size 1 --model " + model);
        assertThat(result.get("examples").asInt() + result.get("dead_letters").asInt())
                .isEqualTo(82);
        assertThat(result.get(model.startsWith("linear") ? "progressive_rmse" : "progressive_logloss")
                        .asDouble())
                .isLessThan(0.7);
    }

    @Test
    void oneAbsurdLabelDoesNotOutweighAllOthers() throws IOException {
        String usual = "3 1:1\n1 2:1\n".repeat(300);
        Files.writeString(in.resolve("a.svm"), usual + "1e12 1:1\n" + usual);
        assertThat(watchUntil(1201, " --batch-size 4 --model linear")
                        .get("outliers")
                        .asInt())
                .isEqualTo(1);
        ModelView model = Model.open(folder.resolve("model")).view();
        assertThat(model.value("weights", 1, 0) + model.value("bias", 0, 0)).isCloseTo(3, within(0.1f));
    }

    @Test
    void anotherOptimizerKeepsValuesAndPositionsWhenAsked() throws IOException {
        Files.writeString(in.resolve("a.svm"), "1 1:1\n0 2:1\n".repeat(20));
        watchUntil(40, "");
        float learned = Model.open(folder.resolve("model")).view().value("weights", 1, 0);
        watch("--optimizer adam").isRefused("--optimizer was ftrl");
        Files.writeString(in.resolve("b.svm"), "1 3:1\n");
        assertThat(watchUntil(41, " --optimizer adam --reset-slots")
                        .get("examples")
                        .asInt())
                .isEqualTo(41);
        assertThat(watchUntil(41, "").get("examples").asInt()).isEqualTo(41);
        Model model = Model.open(folder.resolve("model"));
        assertThat(model.optimizer("weights")).endsWith("adam");
        assertThat(model.view().value("weights", 1, 0)).isEqualTo(learned).isPositive();
        assertThat(model.view().value("weights", 3, 0)).isPositive();
    }

    /** A worker's clock follows the name of its input. The other is the name of a file that has been read. */
    @ParameterizedTest
    @CsvSource({"a stream, state", "/a.sv, position"})
    void aFlippedBitInACheckpointIsRefused(String before, String what) throws IOException {
        Files.writeString(in.resolve("a.svm"), "1 1:1\n");
        watchUntil(1, "");
        try (Stream<Path> files = Files.walk(folder.resolve("checkpoints"))) {
            for (Path file : files.filter(path -> path.endsWith("_metadata")).toList()) {
                byte[] bytes = Files.readAllBytes(file);
                bytes[new String(bytes, ISO_8859_1).indexOf(before) + before.length()] ^= 4;
                Files.write(file, bytes);
            }
        }
        watch("--stop-after 1s").isRefused(what + " in the checkpoint is damaged");
    }
}
