package dev.flinkps.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.cli.internal.dispatch.Commands;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;

/** The {@code flink-ps} command. */
public final class Main {
    private Main() {}

    public static void main(String[] args) {
        // Not System.out, which would hide a full disk or a closed pipe.
        PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), false, UTF_8);
        System.exit(run(out, new PrintWriter(System.err, true, UTF_8), args));
    }

    /** Runs a command, and returns its exit code. */
    public static int run(PrintWriter out, PrintWriter err, String... args) {
        return Commands.run(out, err, args);
    }
}
