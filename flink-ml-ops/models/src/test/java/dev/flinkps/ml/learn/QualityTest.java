package dev.flinkps.ml.learn;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.ml.internal.formulas.Loss;
import dev.flinkps.ml.internal.quality.Quality;
import org.junit.jupiter.api.Test;

class QualityTest {
    private static Quality of(double[] margins, int... labels) {
        Quality quality = new Quality();
        for (int i = 0; i < margins.length; i++) {
            quality.add(
                    (float) margins[i],
                    labels[i],
                    Loss.LOGISTIC.of(margins[i], labels[i]),
                    (margins[i] > 0) == (labels[i] > 0) ? 1 : 0);
        }
        return quality;
    }

    @Test
    void scoresMatchValuesWorkedOutOnPaper() {
        Quality quality = of(new double[] {Math.log(3), 0, 0, -Math.log(3)}, 1, 1, 0, 0);
        assertThat(quality.auc()).isEqualTo(3.5 / 4);
        assertThat(quality.accuracy()).isEqualTo(0.75);
        assertThat(quality.loss()).isCloseTo(-(Math.log(0.75) + Math.log(0.5)) / 2, within(1e-12));
    }

    @Test
    void aHugeMarginHasAFiniteLossAndOneClassNoAuc() {
        Quality quality = of(new double[] {-5000}, 1);
        assertThat(quality.loss()).isEqualTo(5000);
        assertThat(quality.auc()).isNaN();
    }
}
