package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.cli.internal.generate.LogFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GenerateTest {
    @TempDir
    Path folder;

    private Path generate(String name, String options) throws IOException {
        Run.of("generate --json " + options + " --output", folder.resolve(name)).json();
        return folder.resolve(name);
    }

    @Test
    void libsvmIsTheDefaultAndKeepsItsBytes() throws Exception {
        byte[] log = Files.readAllBytes(generate("clicks", "--rows 100"));
        assertThat(HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(log)))
                .isEqualTo("56e8a572af1dca2310c8a5d9ab707e6e8691cef54d0028d13dc365a7f585e16e");
    }

    @Test
    void aTableHasAQuarterOfClicksAndEmptyCellsInAboutHalfOfItsColumns() throws IOException {
        List<String> lines = Files.readAllLines(generate("clicks.csv", "--rows 4000"));
        assertThat(lines.get(0)).startsWith("label,i1,i2,").contains(",i13,c1,").endsWith(",c26");
        assertThat(lines.subList(1, 100)).allMatch(line -> line.matches("[01](,(-?[0-9]+)?){13}(,([0-9a-f]{8})?){26}"));

        List<String[]> rows =
                lines.stream().skip(1).map(line -> line.split(",", -1)).toList();
        assertThat(rows.stream().filter(row -> row[0].equals("1")).count()).isBetween(900L, 1100L);
        assertThat(IntStream.range(1, 40).filter(column -> rows.stream().anyMatch(row -> row[column].isEmpty())))
                .hasSizeBetween(18, 23);
    }

    @Test
    void eachFormatHasTheSameRows() throws IOException {
        List<String> csv = Files.readAllLines(generate("clicks.csv", "--rows 50"));
        List<String> criteo = Files.readAllLines(generate("clicks.tsv", "--rows 50"));
        List<String> vw = Files.readAllLines(generate("named-otherwise.csv", "--rows 50 --format vw"));
        for (int row = 0; row < 50; row++) {
            String[] cells = csv.get(row + 1).split(",", -1);
            assertThat(criteo.get(row)).isEqualTo(String.join("\t", cells));
            int count = Integer.parseInt(cells[2]);
            assertThat(vw.get(row))
                    .startsWith(cells[0].equals("1") ? "1 | " : "-1 | ")
                    .contains(count > 2 ? " i2~" + (int) Math.pow(Math.log(count), 2) + " " : " i2=" + count + " ")
                    .contains(" c1=" + cells[14]);
        }
    }

    @Test
    void theExtensionCountsBeforeGz() {
        assertThat(LogFormat.byExtension("logs.vw/Clicks.CSV.gz")).isEqualTo(LogFormat.CSV);
    }

    @Test
    void aTableHasNoNumberOfFeaturesToChoose() {
        Run.of("generate --features 500 --output", folder.resolve("clicks.csv")).isRefused("for --format libsvm");
    }
}
