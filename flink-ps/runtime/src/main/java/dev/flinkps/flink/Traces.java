package dev.flinkps.flink;

import dev.flinkps.internal.trace.TraceFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Looks at what {@link ParameterServer#recordTo} has written. */
public final class Traces {
    private Traces() {}

    /** Whether there is a trace that ended at its {@link ParameterServer#recordLimit limit}, and so lacks the rest of its run. */
    public static boolean isFull(Path trace) throws IOException {
        return Files.isRegularFile(trace) && TraceFile.isFull(trace, Files.size(trace));
    }
}
