package dev.flinkps.ml.internal.parser;

import dev.flinkps.ml.internal.cells.Words;
import dev.flinkps.ml.internal.table.Spellings;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** Turns a line, or a message, into an example. One thread uses it at a time. */
public interface RecordParser {
    /** Whether a record is blank or a comment. Workers take turns by the others, so this must be quick. */
    default boolean isEmpty(byte[] text, int start, int end) {
        int at = Blanks.skip(text, start, end);
        return at == end || text[at] == '#';
    }

    /** Null for a record that turns out to be a header. */
    @Nullable
    ParsedRecord parse(byte[] text, int start, int end) throws BadLine;

    /** Null for a header, and where records have no columns. */
    default @Nullable TableRow cells(byte[] text, int start, int end) throws BadLine {
        return null;
    }

    /** If the last record gave null but was no header, the name under which such records are counted. */
    default @Nullable String leftOutAs() {
        return null;
    }

    /** From now on, a record that seems to misspell one of these columns is bad. */
    default void expect(ExpectedColumns columns) {}

    /** What the short cells in its examples' blocks mean, in all of the schema's columns. Null if only its examples can tell. */
    default @Nullable Words words() {
        return null;
    }

    /** How its file spells numbers and dates. Null without a schema. */
    default @Nullable Spellings spellings() {
        return null;
    }

    /** How many names of columns it remembers. */
    default int namesMet() {
        return 0;
    }

    /** The separator of a format in which a quoted cell may hold line breaks. */
    default OptionalInt quoteSeparator() {
        return OptionalInt.empty();
    }

    /** Whether the file's records can be told apart by reading on from any byte. */
    default boolean suitsParts() {
        return quoteSeparator().isEmpty();
    }

    /** Whether a line seems to be a record, and not a piece of one. */
    default boolean isWhole(byte[] text, int start, int end) {
        return true;
    }
}
