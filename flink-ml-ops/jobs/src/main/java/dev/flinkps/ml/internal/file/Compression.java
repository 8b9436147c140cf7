package dev.flinkps.ml.internal.file;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.jspecify.annotations.Nullable;
import org.tukaani.xz.MemoryLimitException;
import org.tukaani.xz.XZInputStream;

/**
 * How a text may be packed, as one member or as several in a row. Commons Compress wraps xz and zstd too, but on a cluster
 * it is loaded with Flink, and cannot see their libraries in the job's jar.
 */
enum Compression {
    GZIP("1f8b") {
        // Not the JDK's gzip, which silently stops at a later member whose header is damaged.
        @Override
        InputStream unpack(InputStream packed) throws IOException {
            return new GzipCompressorInputStream(packed, true);
        }
    },
    BZIP2("425a68") {
        @Override
        InputStream unpack(InputStream packed) throws IOException {
            return new BZip2CompressorInputStream(packed, true);
        }
    },
    XZ("fd377a58") {
        @Override
        InputStream unpack(InputStream packed) throws IOException {
            // In KiB, with room for the decoder's own tables.
            return new XZInputStream(packed, (MAX_WINDOW_MIB + 1) << 10);
        }

        @Override
        boolean lacksMemory(Exception failure) {
            return failure instanceof MemoryLimitException;
        }
    },
    /** It may start with a skippable frame, as pzstd's files do. */
    ZSTD("28b52ffd|5.2a4d18") {
        @Override
        InputStream unpack(InputStream packed) {
            return new ZstdFrames(packed);
        }

        @Override
        boolean lacksMemory(Exception failure) {
            return failure instanceof ZstdException zstd
                    && Math.abs(zstd.getErrorCode()) == Zstd.errFrameParameterWindowTooLarge();
        }
    };

    /** The most text that xz and zstd may refer back to. It is zstd's own limit, and enough for the highest level of each. */
    static final int MAX_WINDOW_MIB = 128;

    @SuppressWarnings("ImmutableEnumChecker") // A pattern never changes.
    private final Pattern magic;

    Compression(String magicInHex) {
        magic = Pattern.compile(magicInHex);
    }

    /** By a file's first bytes. */
    static @Nullable Compression of(byte[] head) {
        String hex = HexFormat.of().formatHex(head, 0, Math.min(head.length, 4));
        return Arrays.stream(values())
                .filter(compression -> compression.magic.matcher(hex).lookingAt())
                .findFirst()
                .orElse(null);
    }

    abstract InputStream unpack(InputStream packed) throws IOException;

    /** Whether the failure is for a window above {@link #MAX_WINDOW_MIB}. */
    boolean lacksMemory(Exception failure) {
        return false;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
