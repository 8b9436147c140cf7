package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class NothingLearnedTest {
    @TempDir
    Path folder;

    private String good;

    @BeforeEach
    void trainAGoodModel() throws IOException {
        Files.createDirectory(folder.resolve("in"));
        Files.writeString(folder.resolve("good.svm"), "1 1:1\n0 2:1\n");
        good = run("train --json --data @good.svm --output @model").sha256();
    }

    private Run run(String arguments) {
        return Run.of(arguments.replace("@", folder + "/"));
    }

    /** A run stops after a second, wherever that is, so it is repeated until it has read all three records. */
    private Run watchUntilRead(String records, String options) throws IOException {
        Files.setLastModifiedTime(Files.writeString(folder.resolve("in/a.jsonl"), records), FileTime.fromMillis(0));
        for (int attempt = 1; ; attempt++) {
            Run run = run("train --json --watch --overwrite --stop-after 1s --data @in --output @model" + options);
            assertThat(run("inspect --json @model").sha256()).isEqualTo(good);
            boolean stoppedEarly = run.code() == 0
                    ? run.json().get("examples").asInt() < 3
                    : run.err().matches("(?s).*\\b[12] (record|example).*");
            if (!stoppedEarly || attempt == 10) {
                return run;
            }
        }
    }

    @Test
    void deadLettersAloneMakeNoModel() throws IOException {
        watchUntilRead("{\"label\": \"maybe\", \"ad\": \"a\"}\n".repeat(3), "")
                .isRefused("3 records were dead letters");
    }

    @Test
    void norDoRecordsWithoutLabels() throws IOException {
        watchUntilRead("{\"ad\": \"a\"}\n".repeat(3), "").isRefused("none of the 3 examples had a label");
    }

    @Test
    void theyMayStillBeScored() throws IOException {
        assertThat(watchUntilRead("{\"ad\": \"a\"}\n".repeat(3), " --predictions @scores")
                        .json()
                        .get("examples")
                        .asInt())
                .isEqualTo(3);
    }
}
