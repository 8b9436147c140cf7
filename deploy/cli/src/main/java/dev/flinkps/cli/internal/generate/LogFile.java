package dev.flinkps.cli.internal.generate;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.PendingFile;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.GZIPOutputStream;

/** A file of lines that is written under another name first, so that it never exists in part. A name ending in .gz is gzipped. */
final class LogFile implements Closeable {
    private final PendingFile pending;
    private final OutputStream out;

    LogFile(Path file, Optional<String> header) throws IOException {
        pending = new PendingFile(file).deletedOnExit();
        OutputStream raw = pending.out();
        out = new BufferedOutputStream(
                file.toString().endsWith(".gz") ? new GZIPOutputStream(raw, 1 << 16) : raw, 1 << 16);
        if (header.isPresent()) {
            add(header.get());
        }
    }

    void add(String line) throws IOException {
        out.write(line.getBytes(UTF_8));
        out.write('\n');
    }

    void commit() throws IOException {
        out.close();
        pending.commit();
    }

    @Override
    public void close() throws IOException {
        try (pending) {
            out.close();
        }
    }
}
