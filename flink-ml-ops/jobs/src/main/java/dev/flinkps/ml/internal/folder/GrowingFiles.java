package dev.flinkps.ml.internal.folder;

import dev.flinkps.data.BadInputException;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.connector.file.src.FileSourceSplit;
import org.apache.flink.core.fs.Path;
import org.jspecify.annotations.Nullable;

/** A watched file is read once, so what is written to it later would be lost. It therefore waits while it is being written. */
public final class GrowingFiles {
    private static final long STILL_MILLIS = 1000;

    /** @param sinceMillis when it was first seen with this size */
    private record Seen(long bytes, long sinceMillis, boolean handedOut) {}

    private Map<Path, Seen> seen = new HashMap<>();
    private volatile @Nullable String grown;

    /** Those files of a scan that have been still for a second. */
    public List<FileSourceSplit> stillAmong(List<FileSourceSplit> files, long nowMillis) {
        Map<Path, Seen> next = new HashMap<>();
        List<FileSourceSplit> still = new ArrayList<>();
        for (FileSourceSplit file : files) {
            Seen before = seen.get(file.path());
            boolean wasHandedOut = before != null && before.handedOut;
            if (before != null && wasHandedOut && file.fileSize() > before.bytes) {
                grown = file.path().getPath();
            }
            long since = before != null && before.bytes == file.fileSize() ? before.sinceMillis : nowMillis;
            boolean ready = wasHandedOut || nowMillis - Math.min(since, lastWritten(file.path())) >= STILL_MILLIS;
            next.put(file.path(), new Seen(file.fileSize(), since, ready));
            if (ready) {
                still.add(file);
            }
        }
        seen = next;
        return still;
    }

    /** An object store shows only whole files. */
    private static long lastWritten(Path path) {
        return FolderWalk.isLocal(path) ? new File(path.getPath()).lastModified() : 0;
    }

    public void requireNoneHasGrown() {
        String name = grown;
        if (name != null) {
            throw new BadInputException(
                    name
                            + " has grown after it was read, and a watched file is read only once. Put the added records into a new file, and start again. Write each file under a name that starts with a dot, and then rename it.");
        }
    }
}
