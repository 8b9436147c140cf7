package dev.flinkps.ml.internal.parquet;

import dev.flinkps.ml.internal.file.StoredBytes;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Util;

/** The files that pyarrow wrote, and ways to read and to change them. */
final class Samples {
    private Samples() {}

    static byte[] file(String name) throws IOException {
        try (InputStream in = Samples.class.getResourceAsStream("/parquet/" + name + ".parquet")) {
            return in.readAllBytes();
        }
    }

    static ParquetRows open(byte[] file) throws IOException {
        return new ParquetRows("table", () -> new StoredBytes(file), file.length, Schema.EMPTY);
    }

    /** The cells that are not missing, with a bar before each element of a list. */
    static String cells(TableRow row) {
        return IntStream.range(0, row.names().size())
                .filter(slot -> !row.text(slot).isEmpty())
                .mapToObj(slot -> row.names().get(slot) + "=" + row.text(slot).replace((char) 0x1f, '|'))
                .collect(Collectors.joining(" "));
    }

    static List<String> read(byte[] file) throws IOException, BadLine {
        List<String> all = new ArrayList<>();
        try (ParquetRows rows = open(file)) {
            while (rows.next()) {
                all.add(cells(rows.row()));
            }
        }
        return all;
    }

    static int footerOffset(byte[] file) {
        int length = ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(file.length - 8);
        return file.length - 8 - length;
    }

    static byte[] withFooter(byte[] file, Consumer<FileMetaData> change) throws IOException {
        FileMetaData footer = Util.readFileMetaData(new ByteArrayInputStream(file, footerOffset(file), file.length));
        change.accept(footer);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        Util.writeFileMetaData(footer, bytes);
        return withFooter(file, bytes.toByteArray());
    }

    static byte[] withFooter(byte[] file, byte[] footer) {
        return ByteBuffer.allocate(footerOffset(file) + footer.length + 8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(file, 0, footerOffset(file))
                .put(footer)
                .putInt(footer.length)
                .put(file, 0, 4)
                .array();
    }
}
