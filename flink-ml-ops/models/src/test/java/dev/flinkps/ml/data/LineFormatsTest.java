package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.table.Keys;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Vowpal Wabbit's and libffm's lines, and what they share with LIBSVM. */
class LineFormatsTest {
    private static final RecordFormat VW = format("vw");
    private static final RecordFormat LIBFFM = format("libffm");

    private static RecordFormat format(String name) {
        return RecordFormat.of(Map.of("format", name));
    }

    private static SparseExample read(RecordFormat format, String line) {
        return format.parse(line).orElseThrow();
    }

    private static List<Long> keys(SparseExample example) {
        return IntStream.range(0, example.size()).mapToObj(example::key).toList();
    }

    private static List<Float> values(SparseExample example) {
        return IntStream.range(0, example.size()).mapToObj(example::value).toList();
    }

    @Test
    void vwFeaturesAreNamedByTheirNamespaceAndScaledByIt() {
        SparseExample example =
                read(VW, "-1 2.5 0 'row7 |user:2 age:0.25 voil\u00e0 none:0|ad id:1e1 city:Oslo | bare");
        assertThat(example.label()).isZero();
        assertThat(example.weight()).isEqualTo(2.5f);
        assertThat(example.id()).isEqualTo("row7");
        assertThat(keys(example))
                .containsExactly(
                        Keys.of("user^age"),
                        Keys.of("user^voil\u00e0"),
                        Keys.of("ad^id"),
                        Keys.of("ad^city^Oslo"),
                        Keys.of("^bare"));
        assertThat(values(example)).containsExactly(0.5f, 2f, 10f, 1f, 1f);
    }

    @Test
    void aNamespaceIsTheSameFieldWhereverItStands() {
        SparseExample example = read(VW, "1 |a x y |b x | x");
        assertThat(example.field(0))
                .isPositive()
                .isEqualTo(example.field(1))
                .isEqualTo(read(VW, "1 |b q |a z").field(1))
                .isNotEqualTo(example.field(2));
        assertThat(example.field(3)).isZero();
    }

    @Test
    void valuesWithoutNamesGoByTheirOrder() {
        assertThat(keys(read(VW, "1 |a :0 :2")))
                .containsExactly(read(VW, "1 |a :1 :1").key(1));
    }

    @Test
    void aWordThatTouchesTheBarIsATagAndNoLabel() {
        assertThat(read(VW, "1 17|a x").id()).isEqualTo("17");
        assertThat(read(VW, "1 17|a x").weight()).isEqualTo(1);
        assertThat(read(VW.withLabels(Labels.OPTIONAL), "1|a x").label()).isNaN();
        assertThat(read(VW.withLabels(Labels.OPTIONAL), "|a x").label()).isNaN();
    }

    @Test
    void libffmGivesIndicesAsKeysWithTheirFields() {
        assertThat(read(LIBFFM, "1 0:7:1 3:-9223372036854775808:2.5e-1\t2:8:0 # note"))
                .isEqualTo(
                        new SparseExample(1, new long[] {7, Long.MIN_VALUE}, new float[] {1, 0.25f}, new int[] {0, 3}));
        assertThat(read(LIBFFM.withLabels(Labels.OPTIONAL), "0:7:1").label()).isNaN();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "vw; shared |user a; several lines",
                "vw; 1:0.5 2:1 | a; cost-sensitive",
                "vw; 1:2:0.4 | a; bandit",
                "vw; 1,3 | a; several labels",
                "vw; 1 1 0.3 | a; initial prediction",
                "vw; 1 -1 | a; weight is -1",
                "vw; 1|a x; no label",
                "vw; 2 | a; the label is 2",
                "vw; 1 3:1; no bar",
                "vw; 1 | a:1,5; has a comma",
                "vw; 1 | a:NaN; not a finite number",
                "vw; 1 |n:1e30 a:1e30; too large",
                "libffm; 1 3:1; Is this LIBSVM?",
                "libffm; 1 -1:3:1; not field:index:value",
                "libffm; 1 4294967296:3:1; does not fit",
                "libffm; 0:3:1; no label",
                "libsvm; 1 0:3:1; Is this libffm? Pass the setting `format=libffm`",
                "libsvm; 1 |a x; Is this Vowpal Wabbit? Pass the setting `format=vw`",
                "libsvm; 1 tag|a x; Is this Vowpal Wabbit? Pass the setting `format=vw`"
            })
    void aBadLineSaysWhatIsWrong(String format, String line, String reason) {
        assertThatThrownBy(() -> read(format(format), line)).hasMessageContaining(reason);
    }

    @ParameterizedTest
    @CsvSource({"libsvm, 1:1", "libffm, 0:1:1", "vw, | a"})
    void labelsFollowThePositiveOneOrTheClasses(String name, String features) {
        RecordFormat two = format(name).with("positive", "2");
        assertThat(List.of("2", "2.0", "1", "4").stream()
                        .map(label -> read(two, label + " " + features).label()))
                .containsExactly(1f, 1f, 0f, 0f);
        assertThatThrownBy(() -> read(two, "2x " + features)).hasMessageContaining("not a finite number");

        RecordFormat spam = format(name).with("positive", "spam");
        assertThat(read(spam, "Spam " + features).label()).isEqualTo(1);
        assertThat(read(spam, "ham " + features).label()).isZero();

        RecordFormat classes = format(name).with("classes", "3,cat").withLabels(Labels.NUMBER);
        assertThat(read(classes, "3.0 " + features).label()).isZero();
        assertThat(read(classes, "cat " + features).label()).isEqualTo(1);
        assertThatThrownBy(() -> read(classes, "4 " + features)).hasMessageContaining("not one of the classes");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"vw; 1 2 0 'tag |a:2 x:0.5 y |b :3 z:w", "libffm; 1 0:12:0.5 31:7:1 # note"})
    void damageIsReadOrRefused(String name, String line) {
        List<String> pieces =
                List.of("", " ", "|", ":", "'", "-", ".", "e", "1e38", "NaN", "9".repeat(20), "\0", "\u00e9");
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 3000; trial++) {
            StringBuilder damaged = new StringBuilder(line);
            for (int times = random.nextInt(1, 4); times > 0; times--) {
                int at = random.nextInt(damaged.length() + 1);
                damaged.replace(at, at + random.nextInt(4), pieces.get(random.nextInt(pieces.size())));
            }
            try {
                format(name).parse(damaged.toString()).ifPresent(example -> {
                    assertThat(example.label()).isIn(0f, 1f);
                    assertThat(values(example)).allMatch(Float::isFinite);
                });
            } catch (BadInputException e) {
                assertThat(e).hasMessageStartingWith("The record is bad");
            }
        }
    }
}
