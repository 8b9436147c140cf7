package dev.flinkps.sql.internal;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.ml.data.RecordFormat;
import java.math.BigDecimal;
import java.util.List;
import org.junit.jupiter.api.Test;

class JsonCellsTest {
    @Test
    void aWholeFloatHasItsExactValueUnlessTheModelHasLearnedAnother() {
        RecordFormat old = RecordFormat.jsonLines();
        RecordFormat settled = old.withSchemaOf(List.of("{\"x\":7,\"label\":1}"), warning -> {});
        assertThat(JsonCells.recordOf(settled, List.of("x"), unused -> (float) 12345678848L))
                .isEqualTo("{\"x\":12345678848.0}");
        assertThat(JsonCells.recordOf(old, List.of("x"), unused -> (float) 12345678848L))
                .startsWith("{\"x\":1234567")
                .endsWith("00.0}");
    }

    @Test
    void numbersAreSpelledAsPythonSpellsThem() {
        Object[] numbers = {
            1.5, null, Double.NaN, Float.NEGATIVE_INFINITY, 0.1f, 2.0, 12345678.0, 1e7f, 0.0005, new BigDecimal("1E+20")
        };
        assertThat(JsonCells.recordOf(RecordFormat.jsonLines(), List.of("x"), unused -> numbers))
                .isEqualTo(
                        "{\"x\":[1.5,null,NaN,-Infinity,0.1,2.0,12345678.0,10000000.0,0.0005,100000000000000000000]}");
    }
}
