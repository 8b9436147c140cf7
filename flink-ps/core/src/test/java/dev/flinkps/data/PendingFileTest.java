package dev.flinkps.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PendingFileTest {
    @Test
    void contentThatIsNotCommittedLeavesNoTrace(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("new/file");
        PendingFile.replace(file, new byte[] {1});
        try (PendingFile pending = new PendingFile(file)) {
            pending.out().write(2);
            assertThat(file).hasBinaryContent(new byte[] {1});
        }
        assertThat(file).hasBinaryContent(new byte[] {1});
        assertThat(file.getParent().toFile().list()).containsExactly("file");
    }
}
