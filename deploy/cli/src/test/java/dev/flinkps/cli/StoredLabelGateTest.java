package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.flink.Models;
import dev.flinkps.internal.folder.LocalFolder;
import dev.flinkps.internal.publish.Acceptance;
import dev.flinkps.publish.VersionInfo;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stream learned 600 good rows and 300 zeros. Version 1 passed, 2 and 3 were held back, and after the savepoint 3 was accepted as 4. */
class StoredLabelGateTest {
    private static final Path STORED =
            Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.4/label-gate");

    @Test
    void theVersionsKeepTheirReasonsAndTheirAcceptance() throws IOException {
        String versions = STORED.resolve("versions").toString();

        assertThat(Models.history(versions)).map(VersionInfo::heldBack).containsExactly(false, true, true, false);
        assertThat(Models.history(versions).get(2).reasons())
                .singleElement()
                .asString()
                .contains("47.32% is usual");
        assertThat(Models.openVersion(versions).value("weights", 1, 0))
                .isNotZero()
                .isEqualTo(Models.openVersion(versions, 3).value("weights", 1, 0));
        assertThat(Acceptance.in(new LocalFolder(STORED.resolve("versions")))).isEqualTo(3);
    }

    @Test
    void aWarmStartFindsTheSlotsOfAStoredVersion(@TempDir Path folder) throws IOException {
        Path model = folder.resolve("model");
        Run.of(
                        "train --json --data",
                        Files.writeString(folder.resolve("other.svm"), "1 98:1\n0 99:1\n"),
                        "--warm-start",
                        STORED.resolve("versions"),
                        "--warm-start-version 1 --output",
                        model)
                .json();
        // This chunk has one row, and ends with its five slots.
        byte[] chunk = Files.readAllBytes(STORED.resolve("versions/chunks/1-0c2d39e484224248887b3551cf89e08f"));
        ByteArrayOutputStream saved = new ByteArrayOutputStream();
        try (Stream<Path> parts = Files.list(model.resolve("parts"))) {
            for (Path part : parts.toList()) {
                Files.copy(part, saved);
            }
        }
        assertThat(saved.toByteArray())
                .containsSequence(Arrays.copyOfRange(chunk, chunk.length - 5 * Float.BYTES, chunk.length));
    }

    @Test
    void theSavepointRemembersTheOutage(@TempDir Path folder) throws IOException {
        Run.of(
                        "train --watch --format libsvm --stop-after 1s --data",
                                Files.createDirectory(folder.resolve("in")),
                        "--from-savepoint", STORED.resolve("savepoint"),
                        "--checkpoint-dir", folder.resolve("checkpoints"),
                        "--publish", folder.resolve("versions"),
                        "--output", folder.resolve("model"))
                .isRefused("47.32% is usual");
    }
}
