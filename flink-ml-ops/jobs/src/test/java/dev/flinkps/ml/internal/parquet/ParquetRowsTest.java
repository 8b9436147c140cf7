package dev.flinkps.ml.internal.parquet;

import static dev.flinkps.ml.internal.parquet.Samples.cells;
import static dev.flinkps.ml.internal.parquet.Samples.file;
import static dev.flinkps.ml.internal.parquet.Samples.open;
import static dev.flinkps.ml.internal.parquet.Samples.read;
import static dev.flinkps.ml.internal.parquet.Samples.withFooter;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.ml.internal.text.BadLine;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ParquetRowsTest {
    private static final List<String> ROWS =
            IntStream.range(0, 60).mapToObj(ParquetRowsTest::numberedRow).toList();

    private static String numberedRow(int n) {
        String list = IntStream.range(n, n + n % 3).mapToObj(i -> "|e" + i).collect(Collectors.joining());
        return "n=" + n + (n % 7 == 0 ? "" : " word=word" + n % 5) + " half=" + n / 2.0 + " even=" + (n % 2 == 0)
                + (list.isEmpty() ? "" : " list=" + list);
    }

    @Test
    void eachTypeReadsAsTextAndNullsAreMissing() throws Exception {
        assertThat(read(file("types")))
                .containsExactly(
                        "int8=-8 int64=-9223372036854775808 uint32=4294967295 uint64=18446744073709551615 half=-1.5"
                                + " float=0.1 double=200000000000000000000000 decimal=-0.000000012 flag=true text=Zo\u00eb category=red"
                                + " bytes=00ff uuid=00000000-0000-0000-0000-000000000001 date=1969-12-31"
                                + " time_ms=13:05:00 time_ns=13:05:07.25 ms=2024-02-29T13:05:07.250Z"
                                + " us=2024-02-29T11:05:07.250Z ns=1969-12-31T23:59:59.999999999Z",
                        "");
    }

    @Test
    void theTypesOfOlderWritersMeanTheSame() throws Exception {
        byte[] old = withFooter(
                file("types"),
                footer -> footer.getSchema().stream()
                        .filter(SchemaElement::isSetConverted_type)
                        .forEach(SchemaElement::unsetLogicalType));
        assertThat(read(old)).isEqualTo(read(file("types")));
        assertThat(read(file("spark"))).containsExactly("at=2024-02-29T13:05:07.250Z price=12.50");
    }

    @Test
    void nestedValuesAreNamedAsInJson() throws Exception {
        assertThat(read(file("nested")))
                .containsExactly(
                        "tags=|a||b user.age=7 user.home.city=Oslo grid.0=|1|2 grid.1=|3 cart.0.sku=x cart.1.sku=y"
                                + " seen.a=1 seen.c=3 deep.1.p=|q|r deep.3.t=|u",
                        "",
                        "",
                        "tags=|c user.age=9 grid.1=|4 seen.c=4");
    }

    @Test
    void aListOfTwoLevelsIsAListToo() throws Exception {
        // An optional struct around the list keeps the levels those of the stored pages.
        byte[] old = withFooter(file("rows-none"), footer -> {
            List<SchemaElement> schema = footer.getSchema();
            int last = schema.size() - 1;
            schema.set(last - 1, schema.get(last - 2).deepCopy().setName("old"));
            schema.get(last - 2).unsetLogicalType();
            schema.get(last - 2).unsetConverted_type();
            schema.get(last).setRepetition_type(FieldRepetitionType.REPEATED);
        });
        assertThat(read(old))
                .isEqualTo(ROWS.stream()
                        .map(row -> row.replace("list=", "list.old="))
                        .toList());
    }

    @Test
    void theNamesAreKnownBeforeAnyRowAndLeaveOutTheIndexOfPandas() throws Exception {
        try (ParquetRows rows = open(file("pandas"))) {
            assertThat(rows.row().names()).containsExactly("label", "ad");
        }
        assertThat(read(file("pandas"))).containsExactly("label=1 ad=18.0", "label=1 ad=17.0", "label=0");
        assertThat(read(file("empty"))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"none", "snappy", "gzip", "zstd", "lz4", "checksums", "v2", "delta"})
    void everyCodecAndEncodingGivesTheSameRowsWhicheverAreLeftOut(String variant) throws Exception {
        byte[] file = file("rows-" + variant);
        assertThat(read(file)).isEqualTo(ROWS);
        for (int start = 0; start <= ROWS.size(); start++) {
            try (ParquetRows rows = open(file)) {
                rows.seek(start);
                for (int n = start; n < ROWS.size(); n++) {
                    assertThat(rows.next()).isTrue();
                    if ((n - start) % (2 + start % 13) == 0) {
                        assertThat(cells(rows.row())).isEqualTo(ROWS.get(n)).isEqualTo(cells(rows.row()));
                    }
                }
                assertThat(rows.next()).isFalse();
                assertThat(rows.rowsRead()).isEqualTo(ROWS.size());
            }
        }
    }

    @Test
    void groupsThatAreLeftOutAreNotRead() throws Exception {
        byte[] file = file("rows-checksums");
        Arrays.fill(file, 4, Samples.footerOffset(file) / 2, (byte) 0);
        try (ParquetRows rows = open(file)) {
            assertThat(rows.groupRows()).containsExactly(25, 25, 10);
            rows.seek(50);
            rows.next();
            assertThat(cells(rows.row())).isEqualTo(ROWS.get(50));
            assertThat(rows.rowsRead()).isEqualTo(51);
        }
    }

    @Test
    void aRowThatIsTooLongCanBeSkipped() throws Exception {
        try (ParquetRows rows = open(file("long-text"))) {
            rows.next();
            assertThatThrownBy(rows::row).isInstanceOf(BadLine.class).hasMessageContaining("16 MiB");
            rows.next();
            assertThat(cells(rows.row())).isEqualTo("text=short n=2");
        }
    }

    @Test
    void theFirstBytesShowAParquetFile() throws Exception {
        assertThat(ParquetRows.isParquet(Arrays.copyOf(file("empty"), 4))).isTrue();
        assertThat(ParquetRows.isParquet("PAR".getBytes(UTF_8))).isFalse();
        assertThat(ParquetRows.isParquet("PARENT,CHILD".getBytes(UTF_8))).isFalse();
    }
}
