package dev.flinkps.cli.internal.generate;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import java.util.SplittableRandom;

/** Made-up examples, one to a line. */
interface GeneratedLog {
    /** Draws the next example. */
    String line(SplittableRandom random);

    /** The first line of a file, if it is no example. */
    default Optional<String> header() {
        return Optional.empty();
    }

    default void write(Path file, long rows, long seed) throws IOException {
        try (LogFile out = new LogFile(file, header())) {
            SplittableRandom random = new SplittableRandom(seed).split();
            for (long i = 0; i < rows; i++) {
                out.add(line(random));
            }
            out.commit();
        }
    }
}
