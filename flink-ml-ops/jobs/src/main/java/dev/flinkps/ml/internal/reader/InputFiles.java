package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.file.LineScanner;
import dev.flinkps.ml.internal.file.TextFile;
import dev.flinkps.ml.internal.folder.FolderWalk;
import dev.flinkps.ml.internal.parquet.ParquetRows;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.table.Partitions;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;

/** The files below a path, as they were when the job was built. */
public record InputFiles(String location, List<Entry> entries) implements Serializable {
    private static final int MAX_FILES = 100_000;
    private static final int SAMPLE_BYTES = 1 << 16;
    private static final int SAMPLES = 256;

    /** A file, with its name as the user would write it. */
    record Entry(String name, Path path, long bytes) implements Serializable {}

    public static InputFiles list(String location) throws IOException {
        InputFiles files = list(location, true);
        if (!files.hasContent()) {
            throw new BadInputException(location + " is empty: it holds no examples.");
        }
        return files;
    }

    /** Those that can be read now, up to the limit. There may be none. */
    public static InputFiles listAny(String location) throws IOException {
        return list(location, false);
    }

    private static InputFiles list(String location, boolean needsAll) throws IOException {
        boolean hasScheme = Locations.hasScheme(location);
        File local = new File(location);
        if (location.isEmpty() || (!hasScheme && !local.exists())) {
            throw new BadInputException(location + ": no such file or folder.");
        }
        if (!hasScheme && !local.isFile() && !local.isDirectory()) {
            throw new BadInputException(
                    location + " is a pipe or a device, which cannot be read again. Save the data to a file.");
        }
        Path root = hasScheme ? new Path(location) : Path.fromLocalFile(local.getCanonicalFile());
        Listing listing = new Listing(location, needsAll, new ArrayList<>());
        try {
            FolderWalk.walk(root, listing);
            return new InputFiles(location, listing.entries);
        } catch (FileNotFoundException | UnsupportedFileSystemSchemeException e) {
            throw new BadInputException(location + " cannot be read: " + e.getMessage(), e);
        }
    }

    private record Listing(String location, boolean needsAll, List<Entry> entries) implements FolderWalk.Visitor {
        private String nameOf(String below) {
            return location + (location.endsWith("/") && !below.isEmpty() ? below.substring(1) : below);
        }

        @Override
        public void file(Path path, String below, long bytes) {
            if (entries.size() < MAX_FILES) {
                entries.add(new Entry(nameOf(below), path, bytes));
            } else {
                unreadable(path, below, "is past the limit of " + MAX_FILES + " files");
            }
        }

        @Override
        public void unreadable(Path path, String below, String reason) {
            if (needsAll) {
                throw new BadInputException(nameOf(below) + " " + reason + ".");
            }
        }
    }

    /** Covers the sizes, and 16 MiB of the content: all of it, or samples spread evenly. Names do not count. */
    public String fingerprint() throws IOException {
        CRC32C crc = new CRC32C();
        long total = totalBytes();
        long step = Math.max(SAMPLE_BYTES, total / SAMPLES);
        long offset = 0;
        for (Entry entry : entries) {
            crc.update(ByteBuffer.allocate(Long.BYTES).putLong(0, entry.bytes));
            for (; offset < entry.bytes; offset += step) {
                try (FSDataInputStream in = entry.path.getFileSystem().open(entry.path)) {
                    in.seek(offset);
                    crc.update(in.readNBytes(SAMPLE_BYTES));
                }
            }
            offset = step == SAMPLE_BYTES ? 0 : offset - entry.bytes;
        }
        return String.format(
                Locale.ROOT,
                "%d bytes in %d %s with checksum %08x",
                total,
                entries.size(),
                entries.size() == 1 ? "file" : "files",
                crc.getValue());
    }

    /** Differs whenever a file has been added, removed or written. */
    public String stamp() throws IOException {
        StringBuilder stamp = new StringBuilder();
        for (Entry entry : entries) {
            stamp.append(entry)
                    .append(entry.path.getFileSystem().getFileStatus(entry.path).getModificationTime());
        }
        return stamp.toString();
    }

    private boolean hasContent() throws IOException {
        for (int file = 0; file < count(); file++) {
            if (binaryFormatOf(file).isPresent()) {
                return true;
            }
            try (TextFile text = open(file, 0)) {
                if (new LineScanner(text, 0, 0).nextWithContent()) {
                    return true;
                }
            }
        }
        return false;
    }

    public int count() {
        return entries.size();
    }

    public String name(int file) {
        return entries.get(file).name;
    }

    public long totalBytes() {
        return entries.stream().mapToLong(Entry::bytes).sum();
    }

    /** As the file's first bytes show it. */
    Optional<FormatKind> binaryFormatOf(int file) throws IOException {
        try (FSDataInputStream in = openStored(entries.get(file))) {
            byte[] head = in.readNBytes(4);
            return ParquetRows.isParquet(head)
                    ? Optional.of(FormatKind.PARQUET)
                    : Optional.of(FormatKind.AVRO).filter(unused -> AvroRecords.isAvro(head));
        }
    }

    public RecordFile.Stored stored(int file) {
        Entry entry = entries.get(file);
        return new RecordFile.Stored(
                entry.name,
                entry.bytes,
                Partitions.in(entry.name.substring(location.length())),
                () -> openStored(entry));
    }

    public TextFile open(int file, long offset) throws IOException {
        return new TextFile(name(file), openStored(entries.get(file)), offset);
    }

    private static FSDataInputStream openStored(Entry entry) throws IOException {
        FileSystem system = entry.path.getFileSystem();
        if (!system.exists(entry.path) || system.getFileStatus(entry.path).getLen() != entry.bytes) {
            throw new BadInputException(entry.name + " was changed or removed while the job was running.");
        }
        return system.open(entry.path);
    }
}
