package dev.flinkps.ml.internal.folder;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.Path;

/** Visits the files at or below a path in name order, while others may be adding and renaming some. */
public final class FolderWalk {
    private static final int MAX_DEPTH = 32;
    /** What Java makes of the bytes in a name that it cannot decode. It cannot open such a file. */
    private static final char UNDECODABLE = 0xfffd;

    /** Its {@code below} is the path from the root, and is empty or starts with a slash. */
    public interface Visitor {
        /** Never an empty one, which may be about to be written, and would change how others are shared out. */
        void file(Path path, String below, long bytes);

        void unreadable(Path path, String below, String reason);
    }

    private record Entry(Path path, boolean folder, long bytes, Optional<String> problem) {
        static Entry of(FileStatus status) {
            return new Entry(status.getPath(), status.isDir(), status.getLen(), Optional.empty());
        }

        /** Flink's own listing takes a colon in a name for the end of a scheme, and trips over dead links. */
        static Entry of(File file) {
            return new Entry(
                    new Path("file", null, file.getPath()), file.isDirectory(), file.length(), problemOf(file));
        }
    }

    private FolderWalk() {}

    /** Fails if the root itself cannot be read, or a folder on a remote file system. */
    public static void walk(Path root, Visitor visitor) throws IOException {
        Entry top = isLocal(root)
                ? Entry.of(new File(root.getPath()))
                : remoteRoot(root.getFileSystem().getFileStatus(root));
        if (isLocal(root) && (top.problem.isPresent() || !new File(root.getPath()).exists())) {
            throw new FileNotFoundException(root.getPath() + " " + top.problem.orElse("does not exist"));
        }
        if (top.folder) {
            LakeTables.refuseAround(root, FolderWalk::namesIn);
        }
        visit(top, "", 0, visitor);
    }

    /** Presto's S3 client takes some stores' folders for empty files, unless it finds them in a listing. */
    private static Entry remoteRoot(FileStatus status) {
        return status.getLen() == 0 ? new Entry(status.getPath(), true, 0, Optional.empty()) : Entry.of(status);
    }

    private static void visit(Entry entry, String below, int depth, Visitor visitor) throws IOException {
        if (entry.problem.isPresent() || depth > MAX_DEPTH) {
            visitor.unreadable(
                    entry.path, below, entry.problem.orElse("is past the limit of " + MAX_DEPTH + " folders deep"));
        } else if (entry.folder) {
            for (Entry child : childrenOf(entry.path)) {
                visit(child, below + "/" + child.path.getName(), depth + 1, visitor);
            }
        } else if (entry.bytes > 0) {
            visitor.file(entry.path, below, entry.bytes);
        }
    }

    private static List<Entry> childrenOf(Path folder) throws IOException {
        List<Entry> entries = allChildren(folder);
        LakeTables.refuse(folder, namesOf(entries), FolderWalk::namesIn);
        return entries.stream()
                .filter(entry -> isVisible(entry.path.getName()))
                .sorted(Comparator.comparing(entry -> entry.path.getName()))
                .toList();
    }

    private static List<Entry> allChildren(Path folder) throws IOException {
        return isLocal(folder) ? localChildren(folder) : remoteChildren(folder);
    }

    private static List<String> namesOf(List<Entry> entries) {
        return entries.stream().map(entry -> entry.path.getName()).toList();
    }

    /** None for a file, or for a folder that may not be listed, as one above the data often may not. */
    private static List<String> namesIn(Path folder) {
        try {
            return namesOf(allChildren(folder));
        } catch (IOException e) {
            return List.of();
        }
    }

    private static List<Entry> localChildren(Path folder) throws IOException {
        try (Stream<java.nio.file.Path> children = Files.list(new File(folder.getPath()).toPath())) {
            return children.map(child -> Entry.of(new File(child.toString()))).toList();
        } catch (NoSuchFileException e) {
            // It has just been renamed. If it is the root, the next walk fails.
            return List.of();
        }
    }

    private static List<Entry> remoteChildren(Path folder) throws IOException {
        FileStatus[] children = folder.getFileSystem().listStatus(folder);
        if (children == null) {
            throw new IOException(folder + " cannot be listed.");
        }
        return Arrays.stream(children)
                .filter(status -> !status.getPath().equals(folder))
                .map(Entry::of)
                .toList();
    }

    /** Hadoop gives a file that it is still copying a suffix. */
    private static boolean isVisible(String name) {
        return !name.startsWith(".") && !name.startsWith("_") && !name.endsWith("._COPYING_");
    }

    public static boolean isLocal(Path path) {
        return "file".equals(path.toUri().getScheme());
    }

    /** Empty also for what has just been renamed or removed. */
    public static Optional<String> problemOf(File file) {
        if (file.getName().indexOf(UNDECODABLE) >= 0 && !file.exists()) {
            return Optional.of("has a name that is not valid in this locale. Rename it, or set LC_ALL=C.UTF-8");
        }
        Optional<String> problem = file.isFile() || file.isDirectory()
                ? Optional.of("may not be read").filter(denied -> !file.canRead())
                : Optional.of(file.exists() ? "is a pipe or a device" : "is a link that leads nowhere");
        return problem.filter(found -> Files.exists(file.toPath(), LinkOption.NOFOLLOW_LINKS));
    }
}
