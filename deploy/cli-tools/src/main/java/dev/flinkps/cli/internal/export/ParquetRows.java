package dev.flinkps.cli.internal.export;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;

/** Rows as Parquet, with one plain page for each column of a row group. Parquet's own writer needs Hadoop. */
final class ParquetRows implements RowFile {
    private static final byte[] MAGIC = "PAR1".getBytes(UTF_8);
    private static final int GROUP_BYTES = 16 << 20;

    private final OutputStream out;
    private final List<SchemaElement> columns = new ArrayList<>();
    private final List<ByteArrayOutputStream> pages = new ArrayList<>();
    private final List<RowGroup> groups = new ArrayList<>();
    private final ByteBuffer number = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    private long written;
    private long buffered;
    private int rows;

    ParquetRows(OutputStream out, List<String> valueColumns) throws IOException {
        this.out = out;
        addColumn("table", Type.BYTE_ARRAY).setConverted_type(ConvertedType.UTF8);
        addColumn("key", Type.INT64);
        addColumn("name", Type.BYTE_ARRAY).setConverted_type(ConvertedType.UTF8);
        valueColumns.forEach(name -> addColumn(name, Type.FLOAT));
        write(MAGIC);
    }

    private SchemaElement addColumn(String name, Type type) {
        columns.add(new SchemaElement(name).setType(type).setRepetition_type(FieldRepetitionType.REQUIRED));
        pages.add(new ByteArrayOutputStream());
        return columns.get(columns.size() - 1);
    }

    private void write(byte[] bytes) throws IOException {
        out.write(bytes);
        written += bytes.length;
    }

    private void addText(int column, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        pages.get(column).write(number.putInt(0, bytes.length).array(), 0, Integer.BYTES);
        pages.get(column).writeBytes(bytes);
        buffered += Integer.BYTES + bytes.length;
    }

    @Override
    public void add(String table, long key, String name, float[] values) throws IOException {
        addText(0, table);
        pages.get(1).writeBytes(number.putLong(0, key).array());
        addText(2, name);
        for (int i = 0; i < values.length; i++) {
            pages.get(3 + i).write(number.putFloat(0, values[i]).array(), 0, Float.BYTES);
        }
        rows++;
        buffered += Long.BYTES + (long) Float.BYTES * values.length;
        if (buffered >= GROUP_BYTES) {
            endGroup();
        }
    }

    private void endGroup() throws IOException {
        List<ColumnChunk> chunks = new ArrayList<>();
        for (int column = 0; column < columns.size(); column++) {
            byte[] page = pages.get(column).toByteArray();
            pages.get(column).reset();
            ByteArrayOutputStream header = new ByteArrayOutputStream();
            Util.writePageHeader(
                    new PageHeader(PageType.DATA_PAGE, page.length, page.length)
                            .setData_page_header(new DataPageHeader(rows, Encoding.PLAIN, Encoding.RLE, Encoding.RLE)),
                    header);
            long bytes = (long) header.size() + page.length;
            SchemaElement element = columns.get(column);
            chunks.add(new ColumnChunk(written)
                    .setMeta_data(new ColumnMetaData(
                            element.getType(),
                            List.of(Encoding.PLAIN),
                            List.of(element.getName()),
                            CompressionCodec.UNCOMPRESSED,
                            rows,
                            bytes,
                            bytes,
                            written)));
            write(header.toByteArray());
            write(page);
        }
        groups.add(new RowGroup(chunks, buffered, rows));
        rows = 0;
        buffered = 0;
    }

    @Override
    public void finish() throws IOException {
        if (rows > 0) {
            endGroup();
        }
        List<SchemaElement> schema =
                new ArrayList<>(List.of(new SchemaElement("rows").setNum_children(columns.size())));
        schema.addAll(columns);
        ByteArrayOutputStream footer = new ByteArrayOutputStream();
        Util.writeFileMetaData(
                new FileMetaData(
                                1,
                                schema,
                                groups.stream().mapToLong(RowGroup::getNum_rows).sum(),
                                groups)
                        .setCreated_by("flink-ps"),
                footer);
        write(footer.toByteArray());
        out.write(number.putInt(0, footer.size()).array(), 0, Integer.BYTES);
        write(MAGIC);
    }
}
