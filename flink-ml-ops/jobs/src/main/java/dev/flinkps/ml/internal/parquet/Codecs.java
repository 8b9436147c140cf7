package dev.flinkps.ml.internal.parquet;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.zip.GZIPInputStream;
import org.apache.commons.compress.compressors.lz4.BlockLZ4CompressorInputStream;
import org.apache.parquet.format.CompressionCodec;
import org.xerial.snappy.Snappy;

/** Unpacks a page into no more room than its header claims. */
final class Codecs {
    static final Set<CompressionCodec> KNOWN = Set.of(
            CompressionCodec.UNCOMPRESSED,
            CompressionCodec.SNAPPY,
            CompressionCodec.GZIP,
            CompressionCodec.ZSTD,
            CompressionCodec.LZ4_RAW);

    private Codecs() {}

    /** Unpacks the bytes from the offset on, which must give exactly {@code size}. */
    static ByteBuffer unpack(CompressionCodec codec, byte[] packed, int offset, int size) throws IOException {
        int length = packed.length - offset;
        // A page of nulls may have no bytes at all, whatever the codec.
        if (codec == CompressionCodec.UNCOMPRESSED || length == 0) {
            requireSize(length, size);
            return ByteBuffer.wrap(packed, offset, length).slice();
        }
        byte[] plain = new byte[size];
        switch (codec) {
            case SNAPPY -> {
                // The native code trusts the array to be large enough.
                requireSize(Snappy.uncompressedLength(packed, offset, length), size);
                Snappy.uncompress(packed, offset, length, plain, 0);
            }
            case ZSTD -> requireSize(Zstd.decompressByteArray(plain, 0, size, packed, offset, length), size);
            case GZIP -> drain(new GZIPInputStream(new ByteArrayInputStream(packed, offset, length), 1 << 13), plain);
            case LZ4_RAW ->
                drain(new BlockLZ4CompressorInputStream(new ByteArrayInputStream(packed, offset, length)), plain);
            default -> throw new IOException("There is no decoder for " + codec + ".");
        }
        return ByteBuffer.wrap(plain);
    }

    private static void drain(InputStream stream, byte[] into) throws IOException {
        try (stream) {
            requireSize(stream.readNBytes(into, 0, into.length) + (stream.read() < 0 ? 0L : 1L), into.length);
        }
    }

    private static void requireSize(long actual, int claimed) throws IOException {
        if (actual != claimed) {
            throw new IOException("A page does not have the " + claimed + " bytes that its header claims.");
        }
    }
}
