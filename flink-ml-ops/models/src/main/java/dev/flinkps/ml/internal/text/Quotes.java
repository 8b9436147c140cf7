package dev.flinkps.ml.internal.text;

/** Judges the quotes of a record of separated values. A quote in a quoted cell is doubled, or as Spark writes it, follows a backslash. */
public final class Quotes {
    /** Stands for a comma, a semicolon, a tab or a bar. */
    public static final char ANY_SEPARATOR = 0;

    /** From best to worst. */
    public enum State {
        /** Each quote opens, closes or lies in a quoted cell. */
        SOUND,
        /** A cell without quotes around it has one inside. */
        BARE,
        /** The last cell is not closed. */
        OPEN,
        /** A cell goes on after its closing quote. */
        LOOSE
    }

    private Quotes() {}

    /** In whichever of the two conventions suits the record better. */
    public static State of(byte[] text, int start, int end, char separator) {
        return of(text, start, end, separator, usesBackslash(text, start, end, separator));
    }

    /** Only where doubling cannot explain the record, since a cell such as "C:\" may well end with a backslash. */
    public static boolean usesBackslash(byte[] text, int start, int end, char separator) {
        State doubled = of(text, start, end, separator, false);
        return doubled != State.SOUND && of(text, start, end, separator, true).compareTo(doubled) < 0;
    }

    private static State of(byte[] text, int start, int end, char separator, boolean backslash) {
        State state = State.SOUND;
        for (int at = start; at < end; at++) {
            at = skipBlanks(text, at, end, separator);
            boolean quoted = at < end && text[at] == '"';
            if (quoted) {
                at = closing(text, at + 1, end, backslash);
                if (at == end) {
                    return State.OPEN;
                }
                at = skipBlanks(text, at + 1, end, separator);
            }
            for (; at < end && !separates(text[at], separator); at++) {
                if (quoted) {
                    return State.LOOSE;
                }
                state = text[at] == '"' ? State.BARE : state;
            }
        }
        return state;
    }

    /** The place of the quote that closes a cell whose content starts at {@code from}, or else {@code end}. */
    public static int closing(byte[] text, int from, int end, boolean backslash) {
        int at = from;
        while (at < end && (text[at] != '"' || isEscape(text, at, end, backslash))) {
            at += isEscape(text, at, end, backslash) ? 2 : 1;
        }
        return at;
    }

    /** Whether this byte of a quoted cell only says that the next one is meant as it is. */
    public static boolean isEscape(byte[] text, int at, int end, boolean backslash) {
        return text[at] == (backslash ? '\\' : '"')
                && at + 1 < end
                && (text[at + 1] == '"' || text[at + 1] == text[at]);
    }

    /** Stops at a separator, which may be a blank itself. */
    public static int skipBlanks(byte[] text, int from, int end, char separator) {
        int at = from;
        while (at < end && !separates(text[at], separator) && Blanks.lengthAt(text, at, end) > 0) {
            at += Blanks.lengthAt(text, at, end);
        }
        return at;
    }

    private static boolean separates(byte next, char separator) {
        return separator == ANY_SEPARATOR
                ? next == ',' || next == ';' || next == '\t' || next == '|'
                : next == separator;
    }
}
