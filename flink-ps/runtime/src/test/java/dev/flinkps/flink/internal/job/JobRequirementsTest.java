package dev.flinkps.flink.internal.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JobRequirementsTest {
    private static Map<String, String> prepared(Map<String, String> settings) {
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(Configuration.fromMap(settings));
        JobRequirements.prepare(env, new LoopSettings(), "the user's code");
        return env.getConfiguration().toMap();
    }

    @ParameterizedTest
    @CsvSource({
        "execution.runtime-mode, BATCH",
        "execution.checkpointing.unaligned.enabled, true",
        "execution.checkpointing.mode, AT_LEAST_ONCE",
        "execution.checkpointing.checkpoints-after-tasks-finish, false"
    })
    void aSettingThatWouldLoseOrDoublePushesIsNamed(String key, String value) {
        assertThatThrownBy(() -> prepared(Map.of(key, value)))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(key);
    }

    @Test
    void rocksDbIsTheDefaultAndKeepsTheUsersOwnOptions() {
        assertThat(prepared(Map.of("state.backend.rocksdb.block.blocksize", "8kb")))
                .containsEntry("state.backend.type", "rocksdb")
                .containsEntry("state.backend.rocksdb.use-bloom-filter", "true")
                .containsEntry("state.backend.rocksdb.block.blocksize", "8kb");
    }

    @Test
    void aChosenBackendIsLeftAlone() {
        assertThat(prepared(Map.of("state.backend.type", "hashmap")))
                .containsEntry("state.backend.type", "hashmap")
                .doesNotContainKey("state.backend.rocksdb.use-bloom-filter");
    }
}
