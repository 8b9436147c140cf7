package dev.flinkps.cli.internal.resume;

import dev.flinkps.flink.io.Locations;
import java.io.File;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Flink tells a job's client that checkpoints fail, but keeps the cause for its log. The usual one shows on the disk. */
public record CheckpointFailures(@Nullable String directory) {
    private static final Pattern FAILED =
            Pattern.compile("Exceeded checkpoint tolerable failure threshold(?!.*expired)");
    /** A checkpoint that fails deletes what it has written, so a full disk has some room again. */
    private static final long NEARLY_FULL_BYTES = 64 << 20;

    private static final double NEARLY_FULL_SHARE = 0.05;

    /** The message of a job's failure, or what is known about it if it is that of failing checkpoints. */
    public String explain(String message) {
        if (!FAILED.matcher(message).find()) {
            return message;
        }
        Optional<File> folder = Optional.ofNullable(directory)
                .flatMap(Locations::local)
                .map(Path::toFile)
                .filter(File::exists);
        String place = "A checkpoint could not be written" + (directory == null ? "" : " to " + directory);
        if (folder.isEmpty()) {
            return place + ". Check that there is room for it. Flink's log has the cause.";
        }
        long free = folder.get().getUsableSpace();
        boolean full = free < NEARLY_FULL_BYTES
                || (double) free < NEARLY_FULL_SHARE * (double) folder.get().getTotalSpace();
        return String.format(
                Locale.ROOT,
                full
                        ? "%s: the disk is full, with %,.1f MB free. Make room there."
                        : "%s, whose disk has %,.1f MB free. If that is enough, set FLINK_PS_LOG=FILE for the cause.",
                place,
                (double) free / 1e6);
    }

    Optional<String> explain(Throwable failure) {
        return ExceptionUtils.findThrowable(
                        failure,
                        cause -> FAILED.matcher(String.valueOf(cause.getMessage()))
                                .find())
                .map(cause -> explain(String.valueOf(cause.getMessage())));
    }
}
