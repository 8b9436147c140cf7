package dev.flinkps.ml.stage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.ModelRow;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class StageFilesTest {
    @Property(tries = 300, seed = "1")
    void aRowWithAFlippedBitOrCutShortIsRefused(@ForAll long seed) throws IOException {
        Random random = new Random(seed);
        ModelRow row = new ModelRow(3, "weights", random.nextLong(), new float[] {random.nextFloat(), 2});
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        StageFiles.write(row, out);
        byte[] bytes = out.toByteArray();
        assertThat(StageFiles.read(new ByteArrayInputStream(bytes)))
                .usingRecursiveComparison()
                .isEqualTo(row);

        assertThatThrownBy(
                        () -> StageFiles.read(new ByteArrayInputStream(bytes, 0, 1 + random.nextInt(bytes.length - 1))))
                .isInstanceOf(BadInputException.class);
        bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
        assertThatThrownBy(() -> StageFiles.read(new ByteArrayInputStream(bytes)))
                .isInstanceOf(BadInputException.class);
    }
}
