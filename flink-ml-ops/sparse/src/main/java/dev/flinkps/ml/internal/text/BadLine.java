package dev.flinkps.ml.internal.text;

/** Says what is wrong with a record. The reader adds where it is. */
public final class BadLine extends Exception {
    private static final long serialVersionUID = 1L;
    private static final int QUOTED_CHARS = 40;

    public BadLine(String reason) {
        super(reason, null, false, false);
    }

    /** Keeps a binary file's bytes from reaching the terminal. */
    public static String quoted(String field) {
        String shown = field.length() > QUOTED_CHARS ? field.substring(0, QUOTED_CHARS) + "..." : field;
        return "\"" + shown.replaceAll("\\p{C}", "?") + "\"";
    }
}
