package dev.flinkps.ml.internal.parquet;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;

/** Reads the structures that Parquet stores with Thrift, which follows unknown fields to any depth that a file asks for. */
final class Thrift {
    private static final String TOO_DEEP = "A structure is nested too deeply.";

    private Thrift() {}

    static FileMetaData footer(byte[] bytes) throws IOException {
        try {
            // With its length as the limit, no list or text in the footer can claim more room than that.
            return Util.readFileMetaData(new ByteArrayInputStream(bytes), bytes.length);
        } catch (StackOverflowError e) {
            throw new IOException(TOO_DEEP);
        }
    }

    static PageHeader pageHeader(InputStream in) throws IOException {
        try {
            return Util.readPageHeader(in);
        } catch (StackOverflowError e) {
            throw new IOException(TOO_DEEP);
        }
    }
}
