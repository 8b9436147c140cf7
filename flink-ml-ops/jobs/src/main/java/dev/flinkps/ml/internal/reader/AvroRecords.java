package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.avro.AvroJson;
import dev.flinkps.ml.internal.parser.DebeziumParser;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.parser.TableParser;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.file.DataFileConstants;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.file.SeekableInput;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/** Moves through the records of an Avro file, each of which is parsed as its JSON. An offset is a record's number. */
final class AvroRecords implements Records {
    private static final int MOST_EMPTY_BLOCKS = 1000;

    record File(Stored stored, Format format) implements RecordFile {
        @Override
        public Records open(long offset, long lines) throws IOException {
            FSDataInputStream in = stored.opener().open();
            try {
                return new AvroRecords(this, in, offset);
            } catch (IOException | RuntimeException e) {
                in.close();
                throw e;
            }
        }

        @Override
        public int parts() {
            return 1;
        }

        @Override
        public Records openPart(int part, long offset) throws IOException {
            return open(offset, 0);
        }
    }

    private record Input(FSDataInputStream in, @Override long length) implements SeekableInput {
        @Override
        public void seek(long position) throws IOException {
            in.seek(position);
        }

        @Override
        public long tell() throws IOException {
            return in.getPos();
        }

        @Override
        public int read(byte[] into, int offset, int count) throws IOException {
            return in.read(into, offset, count);
        }

        @Override
        public void close() throws IOException {
            in.close();
        }
    }

    private final RecordFile.Stored stored;
    private final DataFileReader<Object> blocks;
    private final AvroJson values;
    private final RecordParser parser;
    private long leftInBlock;
    private long number;
    private byte[] json = {};
    private @Nullable BadLine problem;

    private AvroRecords(File file, FSDataInputStream in, long offset) throws IOException {
        stored = file.stored;
        if (!isAvro(in.readNBytes(DataFileConstants.MAGIC.length))) {
            throw new BadInputException(stored.name() + " is not an Avro file. Give the setting `format`.");
        }
        in.seek(0);
        try {
            blocks = new DataFileReader<>(new Input(in, stored.bytes()), new GenericDatumReader<>());
        } catch (IOException | AvroRuntimeException e) {
            throw damaged(e);
        }
        requireWhole();
        values = new AvroJson(blocks.getSchema());
        RecordParser rows = TableParser.json(file.format, stored.partitions());
        parser = values.isEnvelope() ? new DebeziumParser(rows) : rows;
        while (number < offset && nextBlock()) {
            if (number + leftInBlock <= offset) {
                number += leftInBlock;
                leftInBlock = 0;
            } else {
                while (number < offset) {
                    readValue();
                }
            }
        }
    }

    static boolean isAvro(byte[] head) {
        return Arrays.equals(head, DataFileConstants.MAGIC);
    }

    /** Avro's reader takes a file that was cut short for one that ends there. A whole one ends with the mark that its header does. */
    private void requireWhole() throws IOException {
        try (FSDataInputStream in = stored.opener().open()) {
            in.seek(blocks.previousSync() - DataFileConstants.SYNC_SIZE);
            byte[] mark = in.readNBytes(DataFileConstants.SYNC_SIZE);
            in.seek(stored.bytes() - DataFileConstants.SYNC_SIZE);
            if (!Arrays.equals(mark, in.readNBytes(DataFileConstants.SYNC_SIZE))) {
                throw new BadInputException(stored.name() + " is a truncated Avro file.");
            }
        }
    }

    private BadInputException damaged(Exception cause) {
        return new BadInputException(
                stored.name() + " is a damaged Avro file" + (number == 0 ? "" : " after record " + number) + ": "
                        + Objects.requireNonNullElse(cause.getMessage(), "it ends too soon")
                                .replaceFirst("[.!]$", "") + ".",
                cause);
    }

    private boolean nextBlock() {
        try {
            // At an empty block, Avro's reader says that it has no more values. It goes on if it is asked again.
            for (int empty = 0; leftInBlock == 0 && empty < MOST_EMPTY_BLOCKS; empty++) {
                if (blocks.hasNext()) {
                    ByteBuffer block = blocks.nextBlock();
                    leftInBlock = blocks.getBlockCount();
                    values.start(block.array(), block.arrayOffset() + block.position(), block.remaining());
                }
            }
        } catch (IOException | AvroRuntimeException e) {
            throw damaged(e);
        }
        return leftInBlock > 0;
    }

    private void readValue() {
        problem = null;
        try {
            json = values.next();
        } catch (BadLine e) {
            problem = e;
            json = new byte[0];
        } catch (IOException e) {
            throw damaged(e);
        }
        leftInBlock--;
        number++;
    }

    @Override
    public boolean next() {
        if (leftInBlock == 0 && !nextBlock()) {
            return false;
        }
        readValue();
        return true;
    }

    private byte[] checked() throws BadLine {
        if (problem != null) {
            throw problem;
        }
        return json;
    }

    @Override
    public @Nullable ParsedRecord parse() throws BadLine {
        return parser.parse(checked(), 0, json.length);
    }

    @Override
    public @Nullable TableRow cells() throws BadLine {
        return parser.cells(checked(), 0, json.length);
    }

    @Override
    public @Nullable String leftOutAs() {
        return parser.leftOutAs();
    }

    @Override
    public Detached detach() throws BadLine {
        ParsedRecord parsed = parse();
        ParsedRecord copy = parsed == null ? null : parsed.copy();
        return unused -> copy;
    }

    @Override
    public String excerpt() {
        return BadLine.excerptOf(json, 0, json.length);
    }

    @Override
    public long number() {
        return number;
    }

    @Override
    public long offset() {
        return number;
    }

    @Override
    public long lines() {
        return 0;
    }

    @Override
    public long storedBytesRead() {
        try {
            return blocks.tell();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() throws IOException {
        blocks.close();
    }
}
