package dev.flinkps.ml.internal.file;

import static java.util.Map.entry;

import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;

/** Names the files that are taken for text by mistake. */
final class BinaryFormats {
    /** Enough to reach the mark of a tar archive. */
    static final int HEAD_BYTES = 265;

    private static final int TAR_MARK_OFFSET = 257;

    private static final Map<String, String> BY_FIRST_BYTES = Map.ofEntries(
            entry("04224d18", "an lz4"),
            entry("02214c18", "an lz4"),
            entry("ff060000734e61507059", "a snappy"),
            entry("82534e41505059", "a snappy"),
            entry("504b0304", "a zip"),
            entry("377abcaf271c", "a 7z"),
            entry("526172211a07", "a rar"),
            entry("1f9d", "a compress (.Z)"),
            entry("4c5a495001", "an lzip"),
            entry("894c5a4f", "an lzo"),
            entry("5d0000", "an lzma"),
            entry("50415231", "a Parquet"),
            entry("4f626a01", "an Avro"),
            entry("4152524f57310000", "an Arrow"),
            entry("d0cf11e0", "an Excel"),
            entry("934e554d5059", "a NumPy"),
            entry("89484446", "an HDF5"),
            entry("800495", "a pickle"),
            entry("800595", "a pickle"),
            entry("53514c69746520666f726d6174203300", "an SQLite"));

    private BinaryFormats() {}

    /** The name of the format, with its article. */
    static Optional<String> of(byte[] head) {
        String hex = HexFormat.of().formatHex(head);
        if (hex.startsWith("757374617200", 2 * TAR_MARK_OFFSET)
                || hex.startsWith("7573746172202000", 2 * TAR_MARK_OFFSET)) {
            return Optional.of("a tar");
        }
        // A header may start with "PARE" too, but not with the length that follows it here.
        if (hex.matches("50415245.{6}00.*")) {
            return Optional.of("an encrypted Parquet");
        }
        return BY_FIRST_BYTES.entrySet().stream()
                .filter(format -> hex.startsWith(format.getKey()))
                .map(Map.Entry::getValue)
                .findFirst();
    }
}
