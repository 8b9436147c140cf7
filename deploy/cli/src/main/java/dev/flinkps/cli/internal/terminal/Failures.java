package dev.flinkps.cli.internal.terminal;

import dev.flinkps.data.BadInputException;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.FileSystemException;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.UnsupportedFileSystemSchemeException;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.util.ExceptionUtils;

/** Turns a failure into one line for the user, where its cause is known. */
public final class Failures {
    /** The exit code. */
    public static final int BAD_INPUT = 2;

    private static final Pattern RESTORING = Pattern.compile(
            "Could not restore (keyed|operator) state backend|Failed to rollback to checkpoint|Exception while creating StreamOperatorStateContext");

    /** A failure that is not the input's fault, and whose message says all that is known. */
    public static final class Explained extends Exception {
        private static final long serialVersionUID = 1L;

        public Explained(String message, Throwable cause) {
            super(message, cause);
        }
    }

    private Failures() {}

    /** Returns the exit code. */
    public static int report(Throwable failure, PrintWriter err) {
        if (failure instanceof Explained) {
            err.println(Terminal.printable(String.valueOf(failure.getMessage())));
            return 1;
        }
        ClassLoader loader = Failures.class.getClassLoader();
        Optional<BadInputException> badInput = badInputIn(failure);
        if (badInput.isPresent()) {
            err.println(Terminal.printable(String.valueOf(badInput.get().getMessage())));
            return BAD_INPUT;
        }
        if (ExceptionUtils.findThrowable(failure, Failures::lacksDjl).isPresent()) {
            err.println(
                    "The cluster lacks DJL. Stop it, and start it with: flink-ps cluster start --deep. On another Flink, put DJL's jars in its lib folder.");
            return BAD_INPUT;
        }
        if (ExceptionUtils.findThrowableSerializedAware(failure, OutOfMemoryError.class, loader)
                .isPresent()) {
            err.println(
                    "Out of memory. Set a larger heap, such as FLINK_PS_JAVA_OPTS=-Xmx8g, or for training lower --cache-memory or --batch-size. On a cluster, raise the TaskManagers' heap, and for deep nets also taskmanager.memory.task.off-heap.size.");
            return 1;
        }
        if (ExceptionUtils.findThrowableSerializedAware(failure, JobCancellationException.class, loader)
                .isPresent()) {
            err.println("The job was cancelled.");
            return 1;
        }
        Optional<UnsupportedFileSystemSchemeException> scheme =
                ExceptionUtils.findThrowable(failure, UnsupportedFileSystemSchemeException.class);
        if (scheme.isPresent()) {
            err.println(scheme.get().getMessage());
            return BAD_INPUT;
        }
        if (ExceptionUtils.findThrowable(failure, Failures::isOfRestoring).isPresent()) {
            err.println("The checkpoint cannot be restored. It is damaged, or of another job: " + rootOf(failure));
            return BAD_INPUT;
        }
        Optional<IOException> io = ExceptionUtils.findThrowableSerializedAware(failure, IOException.class, loader);
        if (io.isPresent()) {
            // The innermost one says what went wrong, such as a full disk or a damaged checkpoint.
            Throwable cause = innermost(io.get());
            err.println("Could not read or write a file: " + rootOf(cause) + ". Set FLINK_PS_LOG=FILE for details.");
            return cause instanceof FileSystemException
                            || cause instanceof FileNotFoundException
                            || cause instanceof EOFException
                    ? BAD_INPUT
                    : 1;
        }
        failure.printStackTrace(err);
        return 1;
    }

    /** The input that a command or its job has refused, in the words of the command line. */
    public static Optional<BadInputException> badInputIn(Throwable failure) {
        return ExceptionUtils.findThrowableSerializedAware(
                        failure, BadInputException.class, Failures.class.getClassLoader())
                .map(Failures::withFlags);
    }

    public static BadInputException withFlags(BadInputException failure) {
        return new BadInputException(Flags.addTo(String.valueOf(failure.getMessage())), failure);
    }

    private static boolean lacksDjl(Throwable failure) {
        return failure.toString().matches("(?s).*(NoClassDefFoundError|ClassNotFoundException): ai.djl.*");
    }

    /** Flink has no one class for these, and its message is all that is left of one that came over the network. */
    private static boolean isOfRestoring(Throwable failure) {
        return RESTORING.matcher(String.valueOf(failure.getMessage())).find();
    }

    public static Throwable innermost(Throwable failure) {
        return failure.getCause() == null ? failure : innermost(failure.getCause());
    }

    private static String rootOf(Throwable failure) {
        return Terminal.printable(
                innermost(failure).toString().lines().findFirst().orElse(""));
    }
}
