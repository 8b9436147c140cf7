package dev.flinkps.ml.internal.parquet;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.file.WatchedStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;

/** A file's bytes and its footer, which lists the columns and says where each row group has them. */
final class ParquetFile {
    static final String MAGIC = "PAR1";
    static final String IS_DAMAGED = " is a damaged or truncated Parquet file";

    private static final String ENCRYPTED_MAGIC = "PARE";
    private static final String IS_ENCRYPTED = "is an encrypted Parquet file. Write it without encryption.";
    private static final int MAX_FOOTER_BYTES = 32 << 20;
    private static final long MAX_GROUP_ROWS = Integer.MAX_VALUE;
    /** The footer's length, and the magic. */
    private static final int TAIL_BYTES = 8;

    private final String name;
    private final WatchedStream stored;
    private final long footerOffset;
    private final FileMetaData footer;

    ParquetFile(String name, WatchedStream stored, long bytes) throws IOException {
        this.name = name;
        this.stored = stored;
        check(bytes >= MAGIC.length() + TAIL_BYTES, "it has no footer");
        byte[] tail = IOUtils.readFully(from(bytes - TAIL_BYTES), TAIL_BYTES);
        String magic = new String(tail, Integer.BYTES, MAGIC.length(), ISO_8859_1);
        if (magic.equals(ENCRYPTED_MAGIC)) {
            throw refusal(IS_ENCRYPTED);
        }
        check(magic.equals(MAGIC), "it has no footer");
        int length = ByteBuffer.wrap(tail).order(ByteOrder.LITTLE_ENDIAN).getInt();
        footerOffset = bytes - TAIL_BYTES - length;
        check(length > 0 && footerOffset >= MAGIC.length(), "its footer does not fit in it");
        if (length > MAX_FOOTER_BYTES) {
            throw refusal("has a footer above the limit of " + (MAX_FOOTER_BYTES >> 20)
                    + " MiB. Write it with fewer row groups, or as several files.");
        }
        footer = Thrift.footer(IOUtils.readFully(from(footerOffset), length));
        if (footer.isSetEncryption_algorithm()) {
            throw refusal(IS_ENCRYPTED);
        }
        checkRowCounts();
    }

    private void checkRowCounts() {
        long total = 0;
        for (long rows : groupRows()) {
            check(rows >= 0, "a row group has fewer than no rows");
            if (rows > MAX_GROUP_ROWS) {
                throw refusal("has a row group above the limit of " + MAX_GROUP_ROWS + " rows.");
            }
            total += rows;
        }
        check(total == footer.getNum_rows(), "its row groups do not add up to its rows");
    }

    /** Checks that each row group has these columns, in a form that can be read. */
    void checkChunks(List<Column> columns) {
        for (RowGroup group : footer.getRow_groups()) {
            check(group.getColumnsSize() == columns.size(), "a row group does not have the file's columns");
            if (group.getNum_rows() > 0) {
                columns.forEach(column -> checkChunk(group.getColumns().get(column.index()), column, group));
            }
        }
    }

    private void checkChunk(ColumnChunk chunk, Column column, RowGroup group) {
        if (chunk.isSetFile_path() && !chunk.getFile_path().isEmpty()) {
            throw refusal("only lists other Parquet files. Name their folder.");
        }
        ColumnMetaData data = chunk.getMeta_data();
        check(data != null && data.getType() == column.type(), "a row group does not have the file's columns");
        if (!Codecs.KNOWN.contains(data.getCodec())) {
            throw refusal("is compressed with " + data.getCodec()
                    + ". Write it with snappy, gzip, zstd or LZ4_RAW, or uncompressed.");
        }
        long start = startOf(data);
        long bytes = data.getTotal_compressed_size();
        check(start >= MAGIC.length() && bytes > 0 && bytes <= footerOffset - start, "a column does not fit in it");
        check(
                column.isRepeated()
                        ? data.getNum_values() >= group.getNum_rows()
                        : data.getNum_values() == group.getNum_rows(),
                "a column does not have a value for each row");
    }

    /** Some writers give 0 as the offset of a dictionary that is not there. */
    static long startOf(ColumnMetaData chunk) {
        long dictionary = chunk.getDictionary_page_offset();
        return dictionary > 0 ? Math.min(dictionary, chunk.getData_page_offset()) : chunk.getData_page_offset();
    }

    List<SchemaElement> schema() {
        return footer.getSchema();
    }

    long[] groupRows() {
        return footer.getRow_groups().stream().mapToLong(RowGroup::getNum_rows).toArray();
    }

    RowGroup group(int index) {
        return footer.getRow_groups().get(index);
    }

    /** Good until the next call. It need not be closed. */
    InputStream from(long offset) throws IOException {
        stored.seek(offset);
        return new BufferedInputStream(stored, 1 << 10);
    }

    void check(boolean holds, String otherwise) {
        if (!holds) {
            throw new BadInputException(name + IS_DAMAGED + ": " + otherwise + ".");
        }
    }

    /** Takes the rest of a sentence about the file. */
    BadInputException refusal(String predicate) {
        return new BadInputException(name + " " + predicate);
    }
}
