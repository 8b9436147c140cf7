package dev.flinkps.internal.folder;

import dev.flinkps.data.PendingFile;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** A folder on a mounted file system. */
public record LocalFolder(Path root) implements Folder {
    @Override
    public boolean exists(String name) {
        return Files.exists(root.resolve(name));
    }

    @Override
    public InputStream open(String name) throws IOException {
        return Files.newInputStream(root.resolve(name));
    }

    @Override
    public int read(String name, long offset, byte[] into) throws IOException {
        try (InputStream in = open(name)) {
            in.skipNBytes(offset);
            return in.readNBytes(into, 0, into.length);
        }
    }

    @Override
    public void write(String name, byte[] content) throws IOException {
        Path file = root.resolve(name).toAbsolutePath();
        Files.createDirectories(file.getParent());
        try (FileOutputStream out = new FileOutputStream(file.toFile())) {
            out.write(content);
            out.getFD().sync();
        }
    }

    @Override
    public void replace(String name, byte[] content) throws IOException {
        PendingFile.replace(root.resolve(name), content);
    }

    @Override
    public List<String> list(String subfolder) throws IOException {
        if (!exists(subfolder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(root.resolve(subfolder))) {
            return files.map(file -> Folder.nameIn(subfolder, file.getFileName().toString()))
                    .toList();
        }
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(root.resolve(name));
    }

    @Override
    public void deleteIfEmpty() throws IOException {
        if (list("").isEmpty()) {
            Files.deleteIfExists(root);
        }
    }

    @Override
    public String location() {
        return root.toString();
    }
}
