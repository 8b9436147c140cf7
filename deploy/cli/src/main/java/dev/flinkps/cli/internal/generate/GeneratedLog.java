package dev.flinkps.cli.internal.generate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;

/** Made-up examples, one to a line. */
interface GeneratedLog {
    /** Draws the next example. */
    String line(SplittableRandom random);

    /** The first line of a file, if it is no example. */
    default Optional<String> header() {
        return Optional.empty();
    }

    /** Writes the file under another name first, so that it never exists in part. A name ending in .gz is gzipped. */
    default void write(Path file, long rows, long seed) throws IOException {
        Path target = file.toAbsolutePath();
        Files.createDirectories(target.getParent());
        Path partial = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
        partial.toFile().deleteOnExit();
        try {
            try (OutputStream raw = Files.newOutputStream(partial);
                    OutputStream out = new BufferedOutputStream(
                            file.toString().endsWith(".gz") ? new GZIPOutputStream(raw, 1 << 16) : raw, 1 << 16)) {
                out.write(header().map(names -> names + "\n").orElse("").getBytes(UTF_8));
                SplittableRandom random = new SplittableRandom(seed).split();
                for (long i = 0; i < rows; i++) {
                    out.write(line(random).getBytes(UTF_8));
                    out.write('\n');
                }
            }
            Files.move(partial, target, StandardCopyOption.ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }
}
