package dev.flinkps.data;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CodecsTest {
    @Test
    void aStringComesBackWholeWhateverItHolds() {
        String text = "\0é\uD83D".repeat(30_000);
        assertThat(Codecs.decode(Codec.strings(), Codecs.encode(Codec.strings(), text)))
                .isEqualTo(text);
    }

    @Test
    void theStoredFormOfAStringIsItsLengthAndItsChars() {
        assertThat(Codecs.encode(Codec.strings(), "a")).containsExactly(0, 0, 0, 1, 0, 0, 0, 1, 0, 'a');
    }
}
