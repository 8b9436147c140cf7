package dev.flinkps.ml.internal.file;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import dev.flinkps.data.BadInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.zip.CRC32;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorOutputStream;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZOutputStream;

class CompressedTextTest {
    private static final String TEXT = numbers(40);

    private static String numbers(int count) {
        return new SplittableRandom(1).ints(count).mapToObj(n -> n + "\n").collect(Collectors.joining());
    }

    private static byte[] pack(Compression compression, byte[] plain) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out =
                switch (compression) {
                    case GZIP -> new GZIPOutputStream(packed);
                    case BZIP2 -> new BZip2CompressorOutputStream(packed, 1);
                    case XZ -> new XZOutputStream(packed, new LZMA2Options(0));
                    case ZSTD -> new ZstdOutputStream(packed).setChecksum(true);
                }) {
            out.write(plain);
        }
        return packed.toByteArray();
    }

    private static byte[] pack(Compression compression, String text) throws IOException {
        return pack(compression, text.getBytes(UTF_8));
    }

    private static String read(StoredBytes stored, long offset) throws IOException {
        try (TextFile text = new TextFile("log", stored, offset)) {
            ByteArrayOutputStream all = new ByteArrayOutputStream();
            byte[] buffer = new byte[1000];
            for (int count = buffer.length; count == buffer.length; ) {
                count = text.read(buffer, 0, buffer.length);
                all.write(buffer, 0, count);
            }
            return all.toString(UTF_8);
        }
    }

    private static String read(byte[] stored) throws IOException {
        return read(new StoredBytes(stored), 0);
    }

    @Test
    void noGarbageOfADamagedBzip2BlockIsTakenForAHeader() throws IOException {
        byte[] packed = pack(Compression.BZIP2, numbers(5000));
        // The start of the block's permutation, which leaves all its tables valid.
        packed[16] ^= 1;
        assertThatThrownBy(() -> new TextFile("log", new StoredBytes(packed), 0))
                .hasMessageContaining("damaged");
    }

    @Test
    void anEndlessLineIsNotReadToItsEnd() throws IOException {
        byte[] frame = pack(Compression.ZSTD, "a".repeat(1 << 24));
        ByteArrayOutputStream bomb = new ByteArrayOutputStream();
        Collections.nCopies(10_000, frame).forEach(bomb::writeBytes);
        try (TextFile text = new TextFile("log", new StoredBytes(bomb.toByteArray()), 0)) {
            assertThatThrownBy(new LineScanner(text, 0, 0)::nextLine).hasMessageContaining("too long to skip");
        }
    }

    private static boolean isSeekable(byte[] stored) throws IOException {
        try (TextFile text = new TextFile("log", new StoredBytes(stored), 0)) {
            return text.isSeekable();
        }
    }

    @ParameterizedTest
    @EnumSource
    void membersInARowAreOneTextFromAnyOffset(Compression compression) throws IOException {
        String large = numbers(20_000);
        byte[] members = ArrayUtils.addAll(
                ArrayUtils.addAll(pack(compression, large), pack(compression, "")), pack(compression, TEXT));
        assertThat(read(members)).isEqualTo(large + TEXT);
        assertThat(read(new StoredBytes(members), large.length() + 3)).isEqualTo(TEXT.substring(3));
        assertThat(read(pack(compression, TEXT.getBytes(UTF_16)))).endsWith(TEXT);
    }

    @Test
    void zstdMayHaveSkippableFrames() throws IOException {
        byte[] skippable = HexFormat.of().parseHex("5e2a4d1802000000abcd");
        assertThat(read(ArrayUtils.addAll(ArrayUtils.addAll(skippable, pack(Compression.ZSTD, TEXT)), skippable)))
                .isEqualTo(TEXT);
    }

    @Test
    void onlyPlainNarrowTextIsSeekable() throws IOException {
        assertThat(isSeekable(TEXT.getBytes(UTF_8))).isTrue();
        assertThat(isSeekable(TEXT.getBytes(UTF_16))).isFalse();
        assertThat(isSeekable(pack(Compression.XZ, TEXT))).isFalse();
    }

    @ParameterizedTest
    @EnumSource
    void aFileCutInsideAnyMemberIsRefused(Compression compression) throws IOException {
        byte[] member = pack(compression, TEXT);
        byte[] two = ArrayUtils.addAll(member, member);
        for (int length = 4; length < two.length; length++) {
            byte[] cut = Arrays.copyOf(two, length);
            if (length != member.length) {
                assertThatThrownBy(() -> read(cut), "cut at %d", length)
                        .isInstanceOf(BadInputException.class)
                        .hasMessage("log is a damaged or truncated " + compression + " file.");
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFlippedBitIsRefusedOrChangesNothing(Compression compression) throws IOException {
        byte[] member = pack(compression, TEXT);
        SplittableRandom random = new SplittableRandom(2);
        for (int trial = 0; trial < 200; trial++) {
            byte[] damaged = ArrayUtils.addAll(member, member);
            damaged[random.nextInt(4, damaged.length)] ^= (byte) (1 << random.nextInt(8));
            try {
                assertThat(read(damaged)).isEqualTo(TEXT + TEXT);
            } catch (BadInputException e) {
                assertThat(e).hasMessageStartingWith("log ");
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFailureOfTheFileSystemIsNoDamage(Compression compression) throws IOException {
        byte[] packed = pack(compression, numbers(20_000));
        assertThatThrownBy(() -> read(new StoredBytes(packed).failingAfter(packed.length - 1), 0))
                .isInstanceOf(IOException.class)
                .hasMessage(StoredBytes.FAILURE);
    }

    @Test
    void aWindowOfAGibibyteIsRefused() throws IOException {
        byte[] zstd = pack(Compression.ZSTD, TEXT);
        zstd[5] = (byte) ((30 - 10) << 3);
        byte[] xz = pack(Compression.XZ, TEXT);
        xz[16] = 36;
        CRC32 ofBlockHeader = new CRC32();
        ofBlockHeader.update(xz, 12, 8);
        ByteBuffer.wrap(xz).order(ByteOrder.LITTLE_ENDIAN).putInt(20, (int) ofBlockHeader.getValue());

        assertThatThrownBy(() -> read(zstd)).hasMessageStartingWith("log needs more than the limit of 128 MiB");
        assertThatThrownBy(() -> read(xz)).hasMessageStartingWith("log needs more than the limit of 128 MiB");
    }

    @ParameterizedTest
    @CsvSource({
        "04224d18, an lz4",
        "ff060000734e61507059, a snappy",
        "504b0304, a zip",
        "5041524528000000, an encrypted Parquet"
    })
    void otherFormatsAreRefusedByName(String magic, String name) {
        assertThatThrownBy(() -> read(HexFormat.of().parseHex(magic + "0102")))
                .hasMessageStartingWith("log is " + name + " file.");
    }

    @Test
    void whatIsUnpackedMustBeText() throws IOException {
        byte[] tar = ByteBuffer.allocate(512)
                .put("edges.txt".getBytes(UTF_8))
                .put(257, "ustar".getBytes(UTF_8))
                .array();
        assertThatThrownBy(() -> read(pack(Compression.GZIP, tar)))
                .hasMessage("log is a tar file inside gzip. Unpack it.");
        assertThatThrownBy(() -> read(pack(Compression.GZIP, pack(Compression.XZ, TEXT))))
                .hasMessageStartingWith("log is compressed twice");
    }
}
