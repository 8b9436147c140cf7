package dev.flinkps.ml.linear;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import org.junit.jupiter.api.Test;

class BinaryScoresTest {
    @Test
    void scoresMatchValuesWorkedOutOnPaper() {
        BinaryScores scores = new BinaryScores();
        scores.add(Math.log(3), true);
        scores.add(0, true);
        scores.add(0, false);
        scores.add(-Math.log(3), false);
        assertThat(scores.auc()).isEqualTo(3.5 / 4);
        assertThat(scores.accuracy()).isEqualTo(0.75);
        assertThat(scores.logLoss()).isCloseTo(-(Math.log(0.75) + Math.log(0.5)) / 2, within(1e-12));
    }

    @Test
    void aHugeMarginHasAFiniteLossAndOneClassNoAuc() {
        BinaryScores scores = new BinaryScores();
        scores.add(-5000, true);
        assertThat(scores.logLoss()).isEqualTo(5000);
        assertThat(scores.auc()).isNaN();
    }
}
