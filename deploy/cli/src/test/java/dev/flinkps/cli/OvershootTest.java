package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OvershootTest {
    @Test
    void aLossAboveThatOfGuessingIsWarnedOf(@TempDir Path folder) throws IOException {
        Path data = folder.resolve("ads.csv");
        assertThat(Run.of("generate --rows 12000 --output " + data).code()).isZero();
        String train = "train --json --overwrite --data " + data + " --output " + folder.resolve("model");

        Run steep = Run.of(train + " --optimizer sgd --lr 50");
        assertThat(steep.json().get("progressive_logloss").asDouble()).isGreaterThan(1);
        assertThat(steep.err()).contains("worse than guessing");
        assertThat(Run.of(train).err()).doesNotContain("worse than guessing");
    }
}
