package dev.flinkps.ml.internal.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.Collectors;

/** Says what is wrong with a record. The reader adds where it is. */
public final class BadLine extends Exception {
    private static final long serialVersionUID = 1L;
    private static final int QUOTED_CHARS = 40;
    private static final int QUOTED_NAMES = 20;
    private static final int EXCERPT_BYTES = 4096;

    public BadLine(String reason) {
        super(reason, null, false, false);
    }

    public BadLine inColumn(String name) {
        return new BadLine("in column " + quoted(name) + ", " + getMessage());
    }

    /** The start of a record, for a dead letter. */
    public static String excerptOf(byte[] text, int start, int end) {
        return new String(text, start, Math.min(end - start, EXCERPT_BYTES), UTF_8);
    }

    /** The first few. */
    public static String quoted(List<String> names) {
        return names.stream()
                .limit(QUOTED_NAMES)
                .map(BadLine::quoted)
                .collect(Collectors.joining(", ", "", names.size() > QUOTED_NAMES ? ", ..." : ""));
    }

    /** Keeps a binary file's bytes from reaching the terminal. */
    public static String quoted(String field) {
        String shown = field.length() > QUOTED_CHARS ? field.substring(0, QUOTED_CHARS) + "..." : field;
        return "\"" + shown.replaceAll("\\p{C}", "?") + "\"";
    }
}
