package dev.flinkps.ml.internal.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesReader;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.jspecify.annotations.Nullable;

/**
 * Sets decoders to the parts of one page. The library's allocate whatever a count in the page asks for, so each such
 * count is first checked, and charged to the page's memory.
 */
final class PageDecoder {
    /** Writers fill up their last run or block, but by far less than this. */
    private static final int MAX_PADDING = 1 << 16;

    private final ColumnDescriptor column;
    private final @Nullable Dictionary dictionary;
    private final boolean givesIds;
    private final int entries;
    private final PageMemory.Share memory;

    /** With {@code givesIds}, the caller has the dictionary, and looks the ids up itself. */
    PageDecoder(
            ColumnDescriptor column,
            @Nullable Dictionary dictionary,
            boolean givesIds,
            int entries,
            PageMemory.Share memory) {
        this.givesIds = givesIds;
        this.column = column;
        this.dictionary = dictionary;
        this.entries = entries;
        this.memory = memory;
    }

    /** The levels and the values are compressed together. */
    Page version1(PageHeader header, CompressionCodec codec, byte[] body) throws IOException {
        DataPageHeader page = header.getData_page_header();
        ByteBufferInputStream in = streamOf(Codecs.unpack(codec, body, 0, header.getUncompressed_page_size()));
        Page.Levels repetitions = levels(
                in, page.getRepetition_level_encoding(), ValuesType.REPETITION_LEVEL, column.getMaxRepetitionLevel());
        Page.Levels definitions = levels(
                in, page.getDefinition_level_encoding(), ValuesType.DEFINITION_LEVEL, column.getMaxDefinitionLevel());
        return page(repetitions, definitions, page.getEncoding(), in.slice(in.available()));
    }

    /** The levels are never compressed, and their lengths are in the header. */
    Page version2(PageHeader header, CompressionCodec codec, byte[] body) throws IOException {
        DataPageHeaderV2 page = header.getData_page_header_v2();
        int repetitionBytes = page.getRepetition_levels_byte_length();
        int definitionBytes = page.getDefinition_levels_byte_length();
        int levelBytes = repetitionBytes + definitionBytes;
        return page(
                runsOfLevels(ByteBuffer.wrap(body, 0, repetitionBytes), column.getMaxRepetitionLevel()),
                runsOfLevels(ByteBuffer.wrap(body, repetitionBytes, definitionBytes), column.getMaxDefinitionLevel()),
                page.getEncoding(),
                Codecs.unpack(
                        page.isIs_compressed() ? codec : CompressionCodec.UNCOMPRESSED,
                        body,
                        levelBytes,
                        header.getUncompressed_page_size() - levelBytes));
    }

    private Page.Levels levels(
            ByteBufferInputStream in, org.apache.parquet.format.Encoding encoding, ValuesType kind, int highest)
            throws IOException {
        if (highest == 0) {
            return () -> 0;
        }
        if (encoding == org.apache.parquet.format.Encoding.RLE) {
            return runsOfLevels(in.slice(BytesUtils.readIntLittleEndian(in)), highest);
        }
        require(encoding == org.apache.parquet.format.Encoding.BIT_PACKED);
        ValuesReader levels = Encoding.valueOf(encoding.name()).getValuesReader(column, kind);
        levels.initFromPage(entries, in);
        return levels::readInteger;
    }

    private Page.Levels runsOfLevels(ByteBuffer bytes, int highest) throws IOException {
        if (highest == 0) {
            return () -> 0;
        }
        int bits = BytesUtils.getWidthFromMaxInt(highest);
        checkRuns(streamOf(bytes), bits);
        return new Runs(bytes, bits);
    }

    private Page page(
            Page.Levels repetitions,
            Page.Levels definitions,
            org.apache.parquet.format.Encoding stored,
            ByteBuffer bytes)
            throws IOException {
        Encoding encoding = Encoding.valueOf(stored.name());
        require(dictionary != null || givesIds || !encoding.usesDictionary());
        if (bytes.hasRemaining()) {
            checkCounts(encoding, streamOf(bytes));
        }
        if (givesIds && encoding.usesDictionary()) {
            int bits = bytes.hasRemaining() ? bytes.get() & 0xff : 0;
            return new Page(repetitions, definitions, null, new Runs(bytes, bits));
        }
        return new Page(
                repetitions,
                definitions,
                encoding == Encoding.PLAIN ? plain(column, bytes, entries) : values(encoding, bytes),
                null);
    }

    static ValuesReader plain(ColumnDescriptor column, ByteBuffer bytes, int entries) throws IOException {
        if (column.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.BINARY) {
            return new PlainTexts(bytes);
        }
        ValuesReader values = Encoding.PLAIN.getValuesReader(column, ValuesType.VALUES);
        values.initFromPage(entries, streamOf(bytes));
        return values;
    }

    private ValuesReader values(Encoding encoding, ByteBuffer bytes) throws IOException {
        ValuesReader values = encoding.usesDictionary()
                ? encoding.getDictionaryBasedValuesReader(column, ValuesType.VALUES, dictionary)
                : encoding.getValuesReader(column, ValuesType.VALUES);
        // A page of nulls may have no bytes, and then nothing asks the reader.
        if (bytes.hasRemaining()) {
            values.initFromPage(entries, streamOf(bytes));
        }
        return values;
    }

    private void checkCounts(Encoding encoding, ByteBufferInputStream in) throws IOException {
        if (encoding.usesDictionary()) {
            int bits = in.read();
            checkRuns(in, bits);
            return;
        }
        switch (encoding) {
            case RLE -> checkRuns(in.sliceStream(BytesUtils.readIntLittleEndian(in)), 1);
            case DELTA_BINARY_PACKED, DELTA_LENGTH_BYTE_ARRAY -> checkDeltas(in);
            case DELTA_BYTE_ARRAY -> checkPrefixes(in);
            case BYTE_STREAM_SPLIT -> memory.add(in.available());
            default -> require(encoding == Encoding.PLAIN);
        }
    }

    /** A run repeats one number, or packs groups of eight, which the library unpacks all at once. */
    private void checkRuns(ByteBufferInputStream in, int bits) throws IOException {
        long longest = 0;
        for (long seen = 0; seen < entries && in.available() > 0; ) {
            int head = BytesUtils.readUnsignedVarInt(in);
            boolean packed = (head & 1) == 1;
            long count = (head >>> 1) * (packed ? 8L : 1L);
            require(count <= entries - seen + MAX_PADDING);
            long bytes = packed ? count / 8 * bits : (bits + 7) / 8;
            in.skipFully(Math.min(bytes, in.available()));
            longest = Math.max(longest, packed ? count : 0);
            seen += count;
        }
        memory.add(longest * Integer.BYTES);
    }

    /** Returns how many numbers there are, and leaves the stream where it was. */
    private int checkDeltas(ByteBufferInputStream in) throws IOException {
        in.mark(in.available());
        int blockSize = BytesUtils.readUnsignedVarInt(in);
        int miniBlocks = BytesUtils.readUnsignedVarInt(in);
        int count = BytesUtils.readUnsignedVarInt(in);
        in.reset();
        require(miniBlocks > 0 && miniBlocks <= blockSize && blockSize <= MAX_PADDING);
        require(count >= 0 && count <= entries);
        memory.add(((long) count + blockSize) * Long.BYTES);
        return count;
    }

    /** Each text starts with so many bytes of the one before, which cannot be more than the page has. */
    private void checkPrefixes(ByteBufferInputStream in) throws IOException {
        int pageBytes = in.available();
        int count = checkDeltas(in);
        ValuesReader prefixes = new DeltaBinaryPackingValuesReader();
        prefixes.initFromPage(entries, in);
        for (int i = 0; i < count; i++) {
            require(prefixes.readInteger() <= pageBytes);
        }
        checkDeltas(in);
    }

    private static ByteBufferInputStream streamOf(ByteBuffer bytes) {
        return ByteBufferInputStream.wrap(bytes.slice());
    }

    private static void require(boolean holds) throws IOException {
        if (!holds) {
            throw new IOException("A page's counts or encodings do not fit its header.");
        }
    }
}
