package dev.flinkps.ml.internal.parquet;

import dev.flinkps.ml.internal.text.BadLine;
import org.apache.parquet.column.values.ValuesReader;

/** Shows one value after the other as UTF-8. A plain text stays in its page. */
final class CellReader {
    private final Spelling spelling;

    byte[] bytes = {};
    int start;
    int length;

    CellReader(Column column) {
        spelling = column.spelling();
    }

    void read(ValuesReader values) throws BadLine {
        if (spelling == Spellings.TEXT && values instanceof PlainTexts texts) {
            texts.skip();
            Spellings.checkLength(texts.length);
            bytes = texts.bytes;
            start = texts.start;
            length = texts.length;
        } else {
            bytes = spelling.read(values);
            start = 0;
            length = bytes.length;
        }
    }
}
