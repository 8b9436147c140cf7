package dev.flinkps.flink.io;

import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.Path;

/** Paths as users give them: local, or with the scheme of one of Flink's file systems. */
public final class Locations {
    /** One letter would be a drive on Windows. */
    private static final Pattern HAS_SCHEME = Pattern.compile("[a-zA-Z][\\w+.-]+:/.*");

    private Locations() {}

    public static boolean hasScheme(String location) {
        return HAS_SCHEME.matcher(location).matches();
    }

    /** Empty unless it is on this machine's file system. */
    public static Optional<java.nio.file.Path> local(String location) {
        if (!hasScheme(location)) {
            return Optional.of(java.nio.file.Path.of(location));
        }
        Path path = new Path(location);
        return "file".equals(path.toUri().getScheme())
                ? Optional.of(java.nio.file.Path.of(path.getPath()))
                : Optional.empty();
    }

    public static Path flinkPath(String location) {
        return local(location)
                .map(path -> Path.fromLocalFile(path.toAbsolutePath().toFile()))
                .orElseGet(() -> new Path(location));
    }

    /** Flink takes the path of a URI literally, so it must not be escaped. */
    public static String ofFile(java.nio.file.Path path) {
        return Path.fromLocalFile(path.toAbsolutePath().normalize().toFile()).toString();
    }

    /** A form that means the same in any process. */
    public static String absolute(String location) {
        return local(location).map(Locations::ofFile).orElse(location);
    }
}
