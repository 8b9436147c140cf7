package dev.flinkps.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LookupTableTest {
    @TempDir
    Path folder;

    private List<Path> files() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.sorted().toList();
        }
    }

    private void writeMany(int rows) throws IOException {
        try (LookupWriter writer = LookupWriter.to(folder, Map.of("of", "many"))) {
            for (long key = 0; key < rows; key++) {
                writer.put(key << 20, ByteBuffer.allocate(20).putLong(key).array());
            }
            writer.advanceTo(7);
            writer.complete();
        }
    }

    @Test
    void aTableThatLeavesTheHeapHasAllItsRows() throws IOException {
        writeMany(400_000);
        LookupTable table = LookupTable.open(folder);

        assertThat(table.time()).contains(Instant.ofEpochMilli(7));
        assertThat(table.properties()).containsExactly(Map.entry("of", "many"));
        for (long key = 0; key < 400_000; key += 997) {
            assertThat(ByteBuffer.wrap(table.row(key << 20)).getLong()).isEqualTo(key);
        }
        assertThat(table.row(1)).isNull();
    }

    @Test
    void aRowThatIsNotPutAgainStaysUntilTheRestartIsComplete() throws IOException {
        try (LookupWriter writer = LookupWriter.to(folder, Map.of())) {
            writer.put(1, new byte[] {1});
            writer.put(2, new byte[] {2});
            writer.flush();
            assertThat(LookupTable.open(folder).time()).isEmpty();
            writer.complete();
            writer.restart();
            writer.put(1, new byte[] {3});
            writer.flush();

            assertThat(LookupTable.open(folder).row(1)).containsExactly(3);
            assertThat(LookupTable.open(folder).row(2)).containsExactly(2);
            writer.complete();
        }
        assertThat(LookupTable.open(folder).row(2)).isNull();
        assertThat(files()).hasSize(2);
    }

    @Test
    void aTableThatLacksAFileIsNotWhole() throws IOException {
        writeMany(100_000);
        Files.delete(files().get(1));

        assertThat(LookupTable.open(folder).time()).isEmpty();
    }

    @Test
    void aDamagedFileIsNamed() throws IOException {
        writeMany(10);
        byte[] bytes = Files.readAllBytes(files().get(0));
        bytes[bytes.length / 2] ^= 1;
        Files.write(files().get(0), bytes);

        assertThatThrownBy(() -> LookupTable.open(folder))
                .isInstanceOf(BadInputException.class)
                .hasMessageContainingAll(files().get(0).toString(), "damaged");
    }
}
