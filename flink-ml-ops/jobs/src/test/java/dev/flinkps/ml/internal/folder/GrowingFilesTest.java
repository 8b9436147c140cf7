package dev.flinkps.ml.internal.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.List;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.core.fs.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GrowingFilesTest {
    @TempDir
    java.nio.file.Path folder;

    private final GrowingFiles files = new GrowingFiles();

    private boolean isHandedOut(int bytes, long writtenMillis, long nowMillis) throws IOException {
        java.nio.file.Path file = Files.write(folder.resolve("a.csv"), new byte[bytes]);
        Files.setLastModifiedTime(file, FileTime.fromMillis(writtenMillis));
        return !files.stillAmong(
                        List.of(new FileSourceSplit("a", Path.fromLocalFile(file.toFile()), 0, bytes, 0, bytes)),
                        nowMillis)
                .isEmpty();
    }

    @Test
    void aFileWaitsWhileItIsCopiedIn() throws IOException {
        assertThat(isHandedOut(10, 9_900, 10_000)).isFalse();
        assertThat(isHandedOut(20, 10_900, 11_000)).isFalse();
        assertThat(isHandedOut(20, 10_900, 12_000)).isTrue();
        files.requireNoneHasGrown();
    }

    @Test
    void oneFromAMachineWhoseClockIsAheadWaitsOnlyASecond() throws IOException {
        assertThat(isHandedOut(10, 99_000, 10_000)).isFalse();
        assertThat(isHandedOut(10, 99_000, 11_000)).isTrue();
    }

    @Test
    void oneThatGrowsAfterItWasReadIsRefused() throws IOException {
        assertThat(isHandedOut(10, 1_000, 10_000)).isTrue();
        assertThat(isHandedOut(20, 10_500, 11_000)).isTrue();
        assertThatThrownBy(files::requireNoneHasGrown).hasMessageContaining("a.csv has grown");
    }
}
