package dev.flinkps.internal.model;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.UUID;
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
        String temporary = name + "." + UUID.randomUUID() + ".tmp";
        try {
            write(temporary, content);
            Files.move(root.resolve(temporary), root.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            delete(temporary);
        }
    }

    @Override
    public List<String> list(String subfolder) throws IOException {
        if (!exists(subfolder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(root.resolve(subfolder))) {
            return files.map(file -> subfolder + "/" + file.getFileName()).toList();
        }
    }

    @Override
    public void delete(String name) throws IOException {
        Files.deleteIfExists(root.resolve(name));
    }

    @Override
    public String location() {
        return root.toString();
    }
}
