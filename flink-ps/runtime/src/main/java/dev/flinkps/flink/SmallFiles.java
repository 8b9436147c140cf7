package dev.flinkps.flink;

import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.internal.folder.Folder;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** Keeps a JSON file on any of Flink's file systems as a model keeps its manifest, so that no crash leaves it half written. */
public final class SmallFiles {
    private SmallFiles() {}

    /** Readers see the old content or the new. The name must end in {@code .json}. */
    public static void replace(String folder, String name, byte[] content) throws IOException {
        FlinkFolder.of(folder).replace(name, content);
    }

    /** The file's first bytes, or nothing if there is no such file. */
    public static Optional<byte[]> read(String folder, String name, int mostBytes) throws IOException {
        Folder files = FlinkFolder.of(folder);
        if (!files.exists(name)) {
            return Optional.empty();
        }
        try (InputStream in = files.open(name)) {
            return Optional.of(in.readNBytes(mostBytes));
        }
    }
}
