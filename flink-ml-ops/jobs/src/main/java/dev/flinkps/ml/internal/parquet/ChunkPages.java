package dev.flinkps.ml.internal.parquet;

import dev.flinkps.ml.internal.table.KeptCells;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.jspecify.annotations.Nullable;

/** Moves through the pages that one column has in one row group. */
final class ChunkPages {
    private static final int MAX_PAGE_BYTES = 256 << 20;
    /** What the library's object for one text takes. */
    private static final int DICTIONARY_ENTRY_BYTES = 40;

    private final ParquetFile file;
    private final Column column;
    private final ColumnMetaData chunk;
    private final PageMemory.Share pageMemory;
    private final PageMemory.Share dictionaryMemory;
    private final @Nullable KeptCells cells;
    private final long end;

    private PageHeader header = new PageHeader();
    private long bodyOffset;
    private long entriesLeft;
    private @Nullable Dictionary dictionary;
    private @Nullable KeptDictionary kept;

    /** If there are {@code cells}, it tries to keep its dictionary in them. */
    ChunkPages(ParquetFile file, Column column, ColumnMetaData chunk, PageMemory memory, @Nullable KeptCells cells) {
        this.cells = cells;
        this.file = file;
        this.column = column;
        this.chunk = chunk;
        pageMemory = memory.newShare();
        dictionaryMemory = memory.newShare();
        bodyOffset = ParquetFile.startOf(chunk);
        end = bodyOffset + chunk.getTotal_compressed_size();
        entriesLeft = chunk.getNum_values();
    }

    boolean hasNext() {
        return entriesLeft > 0;
    }

    /** Moves to the next page of data without reading its body, and returns how many entries it has. */
    int next() throws IOException {
        file.check(hasNext(), "a column ends before its row group");
        do {
            readHeader();
            if (header.getType() == PageType.DICTIONARY_PAGE) {
                readDictionary();
            }
        } while (entries() == 0);
        file.check(entries() > 0 && entries() <= entriesLeft, "a page has more values than its column");
        entriesLeft -= entries();
        return entries();
    }

    private int entries() {
        return switch (header.getType()) {
            case DATA_PAGE -> header.getData_page_header().getNum_values();
            case DATA_PAGE_V2 -> header.getData_page_header_v2().getNum_values();
            default -> 0;
        };
    }

    private void readHeader() throws IOException {
        long offset = bodyOffset + header.getCompressed_page_size();
        file.check(offset < end, "a column ends before its row group");
        BoundedInputStream bytes = new BoundedInputStream(file.from(offset), end - offset);
        header = Thrift.pageHeader(bytes);
        bodyOffset = offset + bytes.getCount();
        int packed = header.getCompressed_page_size();
        file.check(
                packed >= 0 && packed <= end - bodyOffset && header.getUncompressed_page_size() >= 0,
                "a page does not fit in its column");
        if (Math.max(packed, header.getUncompressed_page_size()) > MAX_PAGE_BYTES) {
            throw file.refusal("has a page above the limit of " + (MAX_PAGE_BYTES >> 20)
                    + " MiB. Write it with smaller pages or row groups.");
        }
    }

    private byte[] readBody(PageMemory.Share memory) throws IOException {
        memory.add(Math.max(header.getCompressed_page_size(), header.getUncompressed_page_size()));
        byte[] body = IOUtils.readFully(file.from(bodyOffset), header.getCompressed_page_size());
        if (header.isSetCrc()) {
            CRC32 crc = new CRC32();
            crc.update(body);
            file.check((int) crc.getValue() == header.getCrc(), "a page does not match its checksum");
        }
        return body;
    }

    private void readDictionary() throws IOException {
        DictionaryPageHeader page = header.getDictionary_page_header();
        int size = header.getUncompressed_page_size();
        file.check(dictionary == null && kept == null, "a column has two dictionaries");
        file.check(page.getNum_values() >= 0 && page.getNum_values() <= size, "a dictionary does not fit in its page");
        dictionaryMemory.add((long) page.getNum_values() * DICTIONARY_ENTRY_BYTES);
        ByteBuffer bytes = Codecs.unpack(chunk.getCodec(), readBody(dictionaryMemory), 0, size);
        Encoding encoding = Encoding.valueOf(page.getEncoding().name());
        if (cells != null && (encoding == Encoding.PLAIN || encoding.usesDictionary())) {
            kept = KeptDictionary.of(column, bytes, page.getNum_values(), cells);
        }
        if (kept == null) {
            dictionary = encoding.initDictionary(
                    column.descriptor(), new DictionaryPage(BytesInput.from(bytes), page.getNum_values(), encoding));
        }
    }

    @Nullable
    KeptDictionary kept() {
        return kept;
    }

    /** Reads the current page. The caller must have let go of the one before. */
    Page open() throws IOException {
        pageMemory.release();
        byte[] body = readBody(pageMemory);
        PageDecoder decoder = new PageDecoder(column.descriptor(), dictionary, kept != null, entries(), pageMemory);
        return header.getType() == PageType.DATA_PAGE
                ? decoder.version1(header, chunk.getCodec(), body)
                : decoder.version2(header, chunk.getCodec(), body);
    }
}
