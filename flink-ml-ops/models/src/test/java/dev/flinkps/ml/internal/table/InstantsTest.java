package dev.flinkps.ml.internal.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.ml.internal.text.BadLine;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class InstantsTest {
    private static final List<String> USUAL = List.of(
            "1767225600",
            "2026030112",
            "1767225600123",
            "0000020260301",
            "2024-02-29T23:59:59Z",
            "1969-12-31T20:00:00.5Z",
            "2026-03-01T12:00:00.Z",
            "2026-03-01T12:00:00.123Z",
            "0000-10-30T12:00:00.123456789Z");
    private static final String STRAYS = "0123456789012469-+.,:eTZ ";

    private interface Reading {
        long millisOf(String cell) throws BadLine;
    }

    @Test
    void theShortcutsForUsualSpellingsAgreeWithTheGeneralRules() {
        Random random = new Random(1);
        for (int i = 0; i < 5000; i++) {
            char[] chars = USUAL.get(random.nextInt(USUAL.size())).toCharArray();
            for (int changes = random.nextInt(3); changes > 0; changes--) {
                chars[random.nextInt(chars.length)] = STRAYS.charAt(random.nextInt(STRAYS.length()));
            }
            String cell = new String(chars);
            assertThat(outcome(Instants::millisOf, cell)).as(cell).isEqualTo(outcome(Instants::anyMillisOf, cell));
        }
    }

    private static Object outcome(Reading reading, String cell) {
        try {
            return reading.millisOf(cell);
        } catch (BadLine e) {
            return e.getMessage();
        }
    }
}
