package dev.flinkps.ml.internal.parquet;

import static dev.flinkps.ml.internal.parquet.Samples.file;
import static dev.flinkps.ml.internal.parquet.Samples.read;
import static dev.flinkps.ml.internal.parquet.Samples.withFooter;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.StoredBytes;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.SplittableRandom;
import org.apache.parquet.format.AesGcmV1;
import org.apache.parquet.format.EncryptionAlgorithm;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DamagedParquetTest {
    private static final int TRIALS = Integer.getInteger("flinkps.trials", 300);

    private static long allocatedBytes() {
        return ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
    }

    private static void assertRefused(byte[] file, String reason) {
        long before = allocatedBytes();
        assertThatThrownBy(() -> read(file))
                .isInstanceOf(BadInputException.class)
                .hasMessageStartingWith("table ")
                .hasMessageContaining(reason);
        assertThat(allocatedBytes() - before).isLessThan(64 << 20);
    }

    @ParameterizedTest
    @CsvSource({
        "brotli, compressed with BROTLI",
        "same-names, two columns named \"ad\"",
        "long-list, limit of 1048576 elements",
        "huge-page, page above the limit of 256 MiB"
    })
    void whatCannotBeReadIsRefusedWithItsReason(String name, String reason) throws IOException {
        assertRefused(file(name), reason);
    }

    @Test
    void encryptionIsNamed() throws IOException {
        byte[] file = file("spark");
        assertRefused(
                withFooter(
                        file, footer -> footer.setEncryption_algorithm(EncryptionAlgorithm.AES_GCM_V1(new AesGcmV1()))),
                "encrypted");
        file[file.length - 1] = 'E';
        assertRefused(file, "encrypted");
    }

    @Test
    void aFileCutAnywhereIsRefused() throws IOException {
        byte[] file = file("spark");
        for (int length = 0; length < file.length; length++) {
            assertRefused(Arrays.copyOf(file, length), "damaged or truncated");
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {-1, 9, 11, Integer.MAX_VALUE, Long.MAX_VALUE / 2})
    void aWrongCountOfRowsIsRefused(long rows) throws IOException {
        assertRefused(
                withFooter(
                        file("rows-none"),
                        footer -> footer.setNum_rows(50 + rows)
                                .getRow_groups()
                                .get(2)
                                .setNum_rows(rows)),
                "row");
    }

    @Test
    void aFooterCannotAskForMuchMemoryOrStack() throws IOException {
        byte[] file = file("spark");
        assertRefused(withFooter(file, HexFormat.of().parseHex("150219fcffffff27")), "damaged");
        assertRefused(withFooter(file, HexFormat.of().parseHex("150219fcffffffff07")), "damaged");
        assertRefused(withFooter(file, HexFormat.of().parseHex("fc".repeat(200_000))), "damaged");
        assertRefused(withFooter(file, new byte[(32 << 20) + 1]), "footer above the limit of 32 MiB");
    }

    @Test
    void aPageHeaderCannotAskForMuchStack() throws IOException {
        byte[] file = file("huge-page");
        Arrays.fill(file, 4, Samples.footerOffset(file), (byte) 0xfc);
        assertRefused(file, "damaged");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"rows-none", "rows-snappy", "rows-zstd", "rows-lz4", "rows-v2", "rows-delta", "types", "nested"})
    void anyDamageEndsInRowsOrInARefusalWithBoundedMemory(String name) throws IOException {
        byte[] whole = file(name);
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < TRIALS; trial++) {
            byte[] file = whole.clone();
            int at = random.nextInt(file.length - 4);
            // Bytes with their high bit set make a count of the bytes that follow a huge one.
            int high = random.nextInt(5);
            Arrays.fill(file, at, at + high, (byte) 0xff);
            file[at + high] = (byte) random.nextInt(high == 0 ? 256 : 8);
            long before = allocatedBytes();
            try {
                assertThat(read(file)).hasSizeLessThanOrEqualTo(60);
            } catch (BadInputException e) {
                assertThat(e).hasMessageStartingWith("table ");
            } catch (BadLine e) {
                assertThat(e).message().isNotEmpty();
            }
            assertThat(allocatedBytes() - before).as("trial %d", trial).isLessThan(300 << 20);
        }
    }

    @Test
    void checksumsLetNoChangedValueThrough() throws Exception {
        byte[] whole = file("rows-checksums");
        int inValue = new String(whole, ISO_8859_1).indexOf("word3");
        whole[inValue] = 'c';
        assertRefused(whole, "checksum");
    }

    @Test
    void aFailureOfTheFileSystemStaysOne() throws IOException {
        byte[] file = file("rows-snappy");
        for (int readable = 0; readable < 2 * file.length; readable += 500) {
            StoredBytes stored = new StoredBytes(file).failingAfter(readable);
            assertThatThrownBy(() -> {
                        try (ParquetRows rows = new ParquetRows("table", () -> stored, file.length, Schema.EMPTY)) {
                            while (rows.next()) {
                                rows.row();
                            }
                        } catch (UncheckedIOException e) {
                            throw e.getCause();
                        }
                    })
                    .isInstanceOf(IOException.class)
                    .hasMessage(StoredBytes.FAILURE);
        }
    }
}
