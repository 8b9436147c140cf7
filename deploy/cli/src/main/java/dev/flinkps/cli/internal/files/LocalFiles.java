package dev.flinkps.cli.internal.files;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** Writes the files that commands leave beside a model. */
public final class LocalFiles {
    private LocalFiles() {}

    /** Readers see the old content or the new, and nothing between. */
    public static void replace(Path file, byte[] content) throws IOException {
        Path folder = Files.createDirectories(file.toAbsolutePath().getParent());
        Files.move(
                Files.write(folder.resolve("." + UUID.randomUUID() + ".tmp"), content),
                file,
                StandardCopyOption.ATOMIC_MOVE);
    }
}
