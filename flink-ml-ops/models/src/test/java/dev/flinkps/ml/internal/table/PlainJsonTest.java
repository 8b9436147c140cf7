package dev.flinkps.ml.internal.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.ml.internal.text.BadLine;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlainJsonTest {
    private static final List<String> NAMES = List.of(
            "a",
            "A",
            " a",
            "b",
            "seven_7",
            "eight_88",
            "eight_89",
            "a_name_of_many_bytes",
            "a_name_of_more_bytes",
            "a.b",
            "",
            "é",
            "\\u0062");
    private static final List<String> PLAIN_VALUES = List.of(
            "0",
            "-0",
            "7",
            "-12",
            "0.50",
            "12345678",
            "1234567890123456.25",
            "true",
            "false",
            "null",
            "\"\"",
            "\" x \"",
            "\"null\"",
            "\"1234567\"",
            "\"12345678\"",
            "\"a longer text, with: {signs}\"");
    private static final List<String> OTHER_VALUES = List.of(
            "01",
            "-",
            "1.",
            ".5",
            "+1",
            "1e3",
            "1.5E7",
            "NaN",
            "-Infinity",
            "nul",
            "truest",
            "\"a\\\"b\"",
            "\"a\\r\\nb\"",
            "\"a\tb\"",
            "\"e\u0301\"",
            "[]",
            "[1,\"x\"]",
            "{\"b\":1}",
            "{}",
            "9".repeat(1001));
    private static final byte[] STRAY_BYTES = "\"\\,:{}[] \t\n\r\f\0\037\177/09.-enÿ".getBytes(UTF_8);

    private final Random random = new Random(1);

    @Test
    void everyRecordGivesTheCellsOrTheErrorOfTheFullParser() {
        JsonSplitter quick = new JsonSplitter(List.of("b"), Schema.EMPTY);
        JsonSplitter full = new JsonSplitter(List.of("b"), Schema.EMPTY);
        for (int i = 0; i < 20_000; i++) {
            byte[] text = ("}" + record() + "}").getBytes(UTF_8);
            if (random.nextInt(3) == 0) {
                text[random.nextInt(text.length)] = STRAY_BYTES[random.nextInt(STRAY_BYTES.length)];
            }
            int end = random.nextInt(20) == 0 ? 1 + random.nextInt(text.length) : text.length - 1;
            assertThat(outcome(quick, text, end))
                    .as(new String(text, 1, end - 1, UTF_8))
                    .isEqualTo(outcome(full::parse, text, end));
        }
    }

    @Test
    void plainValuesUnderKnownNamesNeedNoFullParser() {
        TableRow row = new TableRow();
        StringJoiner record = new StringJoiner(", ", "{", "}\n");
        List<String> expected = new ArrayList<>();
        for (int column = 0; column < 500; column++) {
            String value = PLAIN_VALUES.get(column % PLAIN_VALUES.size());
            row.slotOf("Column" + column);
            record.add("\"Column" + column + "\": " + value);
            expected.add(value.equals("null") ? "" : value.replace("\"", "").strip());
        }
        byte[] text = record.toString().getBytes(UTF_8);
        PlainJson plain = new PlainJson(row);
        for (int pass = 0; pass < 2; pass++) {
            assertThat(plain.read(text, 0, text.length)).isTrue();
            assertThat(IntStream.range(0, 500).mapToObj(row::text)).containsExactlyElementsOf(expected);
        }
    }

    private String record() {
        StringJoiner fields = new StringJoiner(",", blank() + "{", "}" + blank());
        for (int left = random.nextInt(5); left > 0; left--) {
            String name = random.nextInt(50) == 0 ? "new" + random.nextInt(100) : oneOf(NAMES);
            String value = oneOf(random.nextInt(8) == 0 ? OTHER_VALUES : PLAIN_VALUES);
            fields.add(blank() + '"' + name + '"' + blank() + ':' + blank() + value + blank());
        }
        return fields.toString();
    }

    private String blank() {
        return random.nextInt(8) == 0 ? oneOf(List.of(" ", "\t", "\r\n")) : "";
    }

    private String oneOf(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<Object> outcome(RowSplitter splitter, byte[] text, int end) {
        try {
            TableRow row = splitter.split(text, 1, end);
            List<String> cells = Arrays.stream(row.filled, 0, row.filledCount)
                    .mapToObj(slot -> slot + "="
                            + new String(row.bytes, row.starts[slot], row.ends[slot] - row.starts[slot], UTF_8))
                    .toList();
            return List.of(List.copyOf(row.names()), row.namesInRecord(), cells);
        } catch (BadLine e) {
            return List.of(e.getMessage());
        }
    }
}
