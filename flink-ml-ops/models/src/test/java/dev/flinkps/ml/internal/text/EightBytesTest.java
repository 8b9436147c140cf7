package dev.flinkps.ml.internal.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.table.Keys;
import java.util.Random;
import org.junit.jupiter.api.Test;

class EightBytesTest {
    private final Random random = new Random(1);

    private String eightOf(String letters) {
        StringBuilder text = new StringBuilder();
        random.ints(8, 0, letters.length()).forEach(index -> text.append(letters.charAt(index)));
        return text.toString();
    }

    private static long wordOf(String text) {
        return EightBytes.at(text.getBytes(ISO_8859_1), 0);
    }

    @Test
    void separatorsAndDigitsAreFoundAsByALoop() {
        for (int i = 0; i < 20_000; i++) {
            String text = eightOf("01234567890123456789/:,-+\u00ac\u00b0\u00ff\0");
            long commas = 0;
            for (int at = 0; at < text.length(); at++) {
                commas |= text.charAt(at) == ',' ? 1L << at : 0;
            }
            assertThat(EightBytes.placesOf(wordOf(text), ',')).isEqualTo(commas);
            assertThat((EightBytes.signOf(wordOf(text), ',') & EightBytes.HIGH_BITS) != 0)
                    .isEqualTo(commas != 0);
            String head = text.substring(0, 1 + i % 8);
            assertThat(EightBytes.digits(wordOf(text), head.length()))
                    .as(head)
                    .isEqualTo(head.matches("[0-9]+") ? Long.parseLong(head) : -1);
        }
    }

    @Test
    void aKeyIsExtendedAsByItsText() {
        for (int i = 0; i < 1000; i++) {
            String text = eightOf("0123456789abcdefXYZ_~");
            long key = random.nextLong();
            assertThat(EightBytes.extend(key, wordOf(text))).isEqualTo(Keys.extend(key, text));
            int length = 1 + i % 4;
            assertThat(EightBytes.extendByFew(key, wordOf(text), length))
                    .isEqualTo(Keys.extend(key, text.substring(0, length)));
        }
    }
}
