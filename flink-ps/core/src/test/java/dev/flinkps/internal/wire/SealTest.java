package dev.flinkps.internal.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class SealTest {
    private static final byte[] STATE = new WireWriter().number(1).text("state").toBytes();

    @Test
    void stateOpensWithASealAndAsReleaseOneWroteIt() {
        assertThat(Seal.open("It", Seal.around(STATE))).isEqualTo(STATE);
        assertThat(Seal.open("It", STATE)).isEqualTo(STATE);
    }

    @Test
    void everyFlippedBitIsNoticed() {
        for (int bit = 0; bit < Byte.SIZE * Seal.around(STATE).length; bit++) {
            byte[] damaged = Seal.around(STATE);
            damaged[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            assertThatThrownBy(() -> Seal.open("It", damaged)).hasMessageContaining("is damaged");
        }
    }
}
