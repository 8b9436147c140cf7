package dev.flinkps.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.sql.Predict;
import dev.flinkps.sql.PredictClass;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class ScalarScoringTest {
    /** Its training always had a city and a plan. */
    private static final Path MODEL =
            Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.4/usual-columns");

    private static Float score(Object... arguments) throws IOException {
        try (ScalarScoring scoring = new ScalarScoring()) {
            return scoring.apply(MODEL.toString(), arguments, ScalarScoring::scoreOf);
        }
    }

    @Test
    void thePlannerIsToldThatANewVersionMayChangeAScore() {
        assertThat(new Predict().isDeterministic()).isFalse();
        assertThat(new PredictClass().isDeterministic()).isFalse();
    }

    @Test
    void aQueryMustNameEachUsualColumnAndMayGiveItNull() throws IOException {
        assertThatThrownBy(() -> score("city", "Bern"))
                .rootCause()
                .hasMessageContainingAll("lacks the model's column \"plan\"", "NULL");
        assertThat(score("city", "Bern", "Plan", null))
                .isEqualTo(RecordScorer.open(MODEL).score("{\"city\": \"Bern\"}"));
    }
}
