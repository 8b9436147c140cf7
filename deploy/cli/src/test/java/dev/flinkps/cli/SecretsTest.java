package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.flink.KafkaTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecretsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "train --output m --data kafka://ann:hunter2@127.0.0.1:9092/clicks",
                "train --output m --data=kafka://ann:a/b@hunter2@127.0.0.1:9092/clicks",
                "train --output m --data kafka://ann:12/hunter2@127.0.0.1:9092/clicks",
                "train --output m --data kafka://127.0.0.1:9092/clicks?sasl.password=hunter2",
                "predict --data x --model-dir s3://key:hunter2@bucket/model",
                "train --output m --data x --kafka-property sasl.jaas.config=Plain required password=hunter2;"
            })
    void aRefusalDoesNotShowAPassword(String command) {
        Run run = Run.of(command);
        run.isRefused("***");
        assertThat(run.err()).doesNotContain("hunter2");
    }

    @Test
    void norDoesTheLibrarys() {
        assertThatThrownBy(() -> KafkaTopic.parse("kafka://ann:hunter2@127.0.0.1:9092/clicks"))
                .hasMessageContaining("kafka://***@127.0.0.1:9092/clicks")
                .hasMessageNotContaining("hunter2");
    }
}
