package dev.flinkps.ml.spec;

import static dev.flinkps.ml.learn.ModelSettings.DAMPING;
import static dev.flinkps.ml.learn.ModelSettings.LABEL_REACH;
import static dev.flinkps.ml.learn.ModelSettings.RANK;
import static dev.flinkps.ml.learn.ScheduleSettings.KEEP_LAST;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class SpecTest {
    @Test
    void thePropertiesOfSeveralSpecsAddUpAndLeaveAUsersOwnAlone() {
        Map<String, String> properties = new TreeMap<>(Map.of("rank", "the user's own"));
        properties.putAll(Spec.EMPTY.with(RANK, 4).properties());
        properties.putAll(Spec.EMPTY.with(FORMAT, "CSV").properties());
        assertThat(Spec.ofCheckpoint(properties))
                .isEqualTo(Spec.EMPTY.with(FORMAT, "csv").with(RANK, 4));
    }

    @Test
    void aLaterVersionIsRefused() {
        assertThatThrownBy(() -> Spec.ofModel(Map.of("spec.version", "2"))).hasMessageContaining("Upgrade flink-ps");
    }

    @Test
    void anOlderJobGoesOnByItsOwnRulesButAWarmStartFromItsModelIsFree() {
        Map<String, String> flags = Map.of("--model", "linear", "--epochs", "30");
        Spec model = Spec.ofModel(flags);
        assertThat(model.texts())
                .isEqualTo(Map.of("model", "linear", "epochs", "30", "shuffle", "false", "scale", "false"));
        Spec restored = Spec.ofCheckpoint(flags);
        assertThat(List.of(restored.get(DAMPING), restored.get(LABEL_REACH))).containsOnly(0.0);
        assertThat(restored.is(KEEP_LAST)).isTrue();
    }
}
