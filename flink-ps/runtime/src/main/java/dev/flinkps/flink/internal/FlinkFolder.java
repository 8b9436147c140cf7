package dev.flinkps.flink.internal;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.model.Folder;
import dev.flinkps.internal.model.LocalFolder;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;

/** A folder on one of Flink's file systems. */
public record FlinkFolder(Path root) implements Folder {
    private static final Pattern HAS_SCHEME = Pattern.compile("[a-zA-Z][\\w+.-]+:/.*");

    /** A location with a scheme goes through Flink; any other is a local path, made absolute. */
    public static Folder of(String location) {
        if (!HAS_SCHEME.matcher(location).matches()) {
            return new LocalFolder(java.nio.file.Path.of(location).toAbsolutePath());
        }
        Path path = new Path(location);
        // Flink's local rename is not atomic when the target exists.
        return "file".equals(path.toUri().getScheme()) ? of(path.getPath()) : new FlinkFolder(path);
    }

    private FileSystem files() throws IOException {
        try {
            return root.getFileSystem();
        } catch (UnsupportedFileSystemSchemeException e) {
            throw new BadInputException(root + " cannot be reached: " + e.getMessage(), e);
        }
    }

    @Override
    public boolean exists(String name) throws IOException {
        return files().exists(new Path(root, name));
    }

    @Override
    public InputStream open(String name) throws IOException {
        return files().open(new Path(root, name));
    }

    @Override
    public void write(String name, byte[] content) throws IOException {
        try (FSDataOutputStream out = files().create(new Path(root, name), FileSystem.WriteMode.OVERWRITE)) {
            out.write(content);
            out.sync();
        }
    }

    @Override
    public void replace(String name, byte[] content) throws IOException {
        String temporaryName = name + "." + UUID.randomUUID() + ".tmp";
        Path temporary = new Path(root, temporaryName);
        Path target = new Path(root, name);
        write(temporaryName, content);
        // Some file systems do not rename onto a file. There a reader may briefly see no model, but never half of one.
        if (!files().rename(temporary, target)
                && !(files().delete(target, false) && files().rename(temporary, target))) {
            throw new IOException("Could not rename " + temporary + " to " + target + ".");
        }
    }

    @Override
    public List<String> list(String subfolder) throws IOException {
        if (!exists(subfolder)) {
            return List.of();
        }
        return Arrays.stream(files().listStatus(new Path(root, subfolder)))
                .map(file -> subfolder + "/" + file.getPath().getName())
                .toList();
    }

    @Override
    public void delete(String name) throws IOException {
        files().delete(new Path(root, name), false);
    }

    @Override
    public String location() {
        return root.toString();
    }
}
