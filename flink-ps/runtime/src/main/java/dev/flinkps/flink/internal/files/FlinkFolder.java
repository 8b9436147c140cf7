package dev.flinkps.flink.internal.files;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.LocalFolder;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A folder on one of Flink's file systems.
 *
 * <p>An object store shows a file only when it is whole, and so replaces one by writing it. Elsewhere a file is renamed into place.
 * Where that is not possible while the old one is there, as on HDFS, the old one steps aside for a moment, and is read from there.
 */
public final class FlinkFolder implements Folder {
    private static final Logger LOG = LoggerFactory.getLogger(FlinkFolder.class);
    private static final Set<String> OBJECT_STORES = Set.of("s3", "s3a", "s3n", "s3p", "gs", "oss");
    private static final String ASIDE = ".replaced";

    private final FileSystem files;
    private final Path root;
    private final boolean objectStore;

    FlinkFolder(FileSystem files, Path root) {
        this.files = files;
        this.root = root;
        objectStore = OBJECT_STORES.contains(root.toUri().getScheme());
    }

    /** A location with a scheme goes through Flink; any other is a local path, made absolute. */
    public static Folder of(String location) {
        Optional<java.nio.file.Path> local = Locations.local(location);
        // Flink's local rename is not atomic when the target exists.
        if (local.isPresent()) {
            return new LocalFolder(local.get().toAbsolutePath());
        }
        Path path = new Path(location);
        try {
            return new FlinkFolder(path.getFileSystem(), path);
        } catch (UnsupportedFileSystemSchemeException e) {
            throw new BadInputException(path + " cannot be reached: " + e.getMessage(), e);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What {@link #location} would give, without reaching for the file system. */
    public static String locationOf(String location) {
        return Locations.local(location).isEmpty()
                ? new Path(location).toString()
                : of(location).location();
    }

    private Path path(String name) {
        return name.isEmpty() ? root : new Path(root, name);
    }

    private boolean mayBeAside(String name) {
        return !objectStore && name.endsWith(".json");
    }

    @Override
    public boolean exists(String name) throws IOException {
        // The file may be back by the time that the second look is taken.
        return files.exists(path(name))
                || (mayBeAside(name) && (files.exists(path(name + ASIDE)) || files.exists(path(name))));
    }

    @Override
    public FSDataInputStream open(String name) throws IOException {
        for (String place : mayBeAside(name) ? List.of(name, name + ASIDE) : List.<String>of()) {
            try {
                return files.open(path(place));
            } catch (FileNotFoundException e) {
                LOG.trace("{} is not there.", place, e);
            }
        }
        return files.open(path(name));
    }

    @Override
    public int read(String name, long offset, byte[] into) throws IOException {
        try (FSDataInputStream in = open(name)) {
            in.seek(offset);
            return in.readNBytes(into, 0, into.length);
        }
    }

    @Override
    public void write(String name, byte[] content) throws IOException {
        FSDataOutputStream out = files.create(path(name), FileSystem.WriteMode.OVERWRITE);
        if (objectStore) {
            // Not closed after a failure, since closing would upload the part that was written.
            out.write(content);
            out.close();
            return;
        }
        try (out) {
            out.write(content);
            out.sync();
        }
    }

    @Override
    public void replace(String name, byte[] content) throws IOException {
        if (objectStore) {
            write(name, content);
            return;
        }
        String temporary = Folder.temporaryFor(name);
        write(temporary, content);
        if (!renames(temporary, name)) {
            if (files.exists(path(name))) {
                deleteIfThere(name + ASIDE);
                rename(name, name + ASIDE);
            }
            rename(temporary, name);
        }
        deleteIfThere(name + ASIDE);
    }

    /** Some file systems refuse by their result, and some by an exception. */
    private boolean renames(String from, String to) throws IOException {
        try {
            return files.rename(path(from), path(to));
        } catch (IOException e) {
            if (files.exists(path(from)) && files.exists(path(to))) {
                return false;
            }
            throw e;
        }
    }

    private void rename(String from, String to) throws IOException {
        if (!files.rename(path(from), path(to))) {
            throw new IOException("Could not rename " + path(from) + " to " + path(to) + ".");
        }
    }

    @Override
    public List<String> list(String subfolder) throws IOException {
        if (!exists(subfolder)) {
            return List.of();
        }
        FileStatus[] found = files.listStatus(path(subfolder));
        if (found == null) {
            throw new IOException("Could not list " + path(subfolder) + ".");
        }
        return Arrays.stream(found)
                .map(file -> file.getPath().getName())
                .map(name -> name.endsWith(ASIDE) ? name.substring(0, name.length() - ASIDE.length()) : name)
                .map(name -> Folder.nameIn(subfolder, name))
                .distinct()
                .toList();
    }

    @Override
    public void delete(String name) throws IOException {
        if (mayBeAside(name)) {
            deleteIfThere(name + ASIDE);
        }
        deleteIfThere(name);
    }

    private void deleteIfThere(String name) throws IOException {
        if (files.exists(path(name))) {
            files.delete(path(name), false);
        }
    }

    @Override
    public String location() {
        return root.toString();
    }
}
