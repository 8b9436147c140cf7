package dev.flinkps.cli.internal.score;

import dev.flinkps.cli.internal.files.ScratchDirectory;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;

/** Holds a command's lines back in a temporary file, so that none is printed unless all of the input could be read. */
final class SpooledOutput {
    interface Lines {
        void writeTo(PrintWriter lines) throws IOException;
    }

    private SpooledOutput() {}

    static void print(PrintWriter out, Lines content) throws IOException {
        try (ScratchDirectory scratch = new ScratchDirectory()) {
            Path spool = scratch.path().resolve("lines");
            try (PrintWriter lines = new PrintWriter(Files.newBufferedWriter(spool))) {
                content.writeTo(lines);
                if (lines.checkError()) {
                    throw new IOException(spool + " could not be written");
                }
            }
            try (BufferedReader lines = Files.newBufferedReader(spool)) {
                lines.transferTo(out);
            }
        }
    }
}
