package dev.flinkps.cli.internal.served;

import dev.flinkps.data.BadInputException;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;

/** Counts what goes wrong with the items, and tells of it without flooding a log. Threads may share it. */
public final class Problems {
    private static final long QUIET_NANOS = 10_000_000_000L;
    private static final int MOST_AT_A_TIME = 5;

    private final Consumer<String> warnings;
    private final Set<String> told = new HashSet<>();
    private long toldSince = System.nanoTime();
    private long count;

    public Problems(Consumer<String> warnings) {
        this.warnings = warnings;
    }

    public synchronized void report(String problem) {
        count++;
        if (System.nanoTime() - toldSince > QUIET_NANOS) {
            told.clear();
            toldSince = System.nanoTime();
        }
        if (told.size() < MOST_AT_A_TIME && told.add(problem)) {
            warnings.accept(problem);
        }
    }

    /** For what is no fault. */
    void tell(String note) {
        warnings.accept(note);
    }

    public synchronized long count() {
        return count;
    }

    static String reasonOf(Throwable failure) {
        return failure instanceof BadInputException ? String.valueOf(failure.getMessage()) : failure + ".";
    }
}
