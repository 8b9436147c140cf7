package dev.flinkps.cli.internal.terminal;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.files.Locations;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/** Checks of options, with messages that name them. */
public final class Require {
    private Require() {}

    public static void that(boolean holds, String message) {
        if (!holds) {
            throw new BadInputException(message);
        }
    }

    public static void between(String option, long value, long least, long most) {
        that(
                value >= least && value <= most,
                option + " must be from " + least + " to " + most + ", but is " + value + ".");
    }

    public static void writableFile(String option, Path file) {
        that(!Files.exists(file) || Files.isRegularFile(file), option + ": " + file + " is not a regular file.");
        writableDirectory(option, file.toAbsolutePath().resolveSibling(""));
    }

    /** A location on another file system shows only when it is used. */
    public static void writableLocation(String option, String location) {
        Locations.local(location).ifPresent(path -> writableDirectory(option, path));
    }

    /** The directory exists or could be created, and can be written to. Nothing is created. */
    public static void writableDirectory(String option, Path directory) {
        Path existing = directory.toAbsolutePath();
        while (!Files.exists(existing, LinkOption.NOFOLLOW_LINKS) && existing.getParent() != null) {
            existing = existing.getParent();
        }
        that(Files.isDirectory(existing), option + ": " + existing + " is not a directory.");
        that(Files.isWritable(existing), option + ": " + existing + " cannot be written to.");
    }
}
