package dev.flinkps.flink;

import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.files.ForgottenWatch;
import dev.flinkps.flink.internal.save.HeldClaim;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.Forgotten;
import dev.flinkps.internal.lookup.SegmentFolder;
import dev.flinkps.internal.model.ModelErasure;
import dev.flinkps.internal.publish.Erasure;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Removes keys from a directory for good: from its saved model, from all its versions, and from the {@link LookupTable}s in its subfolders. A job that
 * saves or publishes there, now or later, erases their rows within seconds and learns them no more. Readers that follow the directory drop them too.
 */
public final class Forgetting {
    /** Among the tables' names, it stands for all lookup tables. */
    public static final String LOOKUPS = Forgotten.LOOKUPS;

    /** In this time a writer looks at the requests again, and in as much more it finishes the files that it had begun. */
    private static final Duration FOR_WRITERS = Duration.ofSeconds(1);

    /** What had to be rewritten. */
    public record Erased(long rowsOfModel, int filesOfVersions, int filesOfLookups) {}

    /** Tells an operator of your own which keys of lookup tables some directories have forgotten. */
    public static final class Watch implements AutoCloseable {
        private final ForgottenWatch watch;

        public Watch(List<String> directories) throws IOException {
            watch = new ForgottenWatch(directories);
        }

        /** Whether keys have been added since the last call. */
        public boolean hasNews() {
            return watch.hasNews();
        }

        public boolean has(long key) {
            return watch.keysOf(LOOKUPS).contains(key);
        }

        public long[] keys() {
            return watch.keysOf(LOOKUPS).toLongArray();
        }

        @Override
        public void close() {
            watch.close();
        }
    }

    private Forgetting() {}

    /**
     * The request is stored first, so if this is cut short, no reader of versions gets the rows. Call it again to erase them.
     *
     * @param keys by table
     * @param lookups the names of the subfolders with lookup tables, which need not be there yet
     */
    public static Erased forget(String directory, Map<String, long[]> keys, List<String> lookups)
            throws IOException, InterruptedException {
        Folder folder = FlinkFolder.of(directory);
        Forgotten.add(folder, keys);
        carryOver(directory, directory, lookups);
        Erasure versions = new Erasure(folder, Forgotten.in(folder));
        long pause = versions.files().isEmpty() && lookups.isEmpty() ? 0 : FOR_WRITERS.toMillis();
        Thread.sleep(pause);
        List<String> files = versions.files();
        Thread.sleep(pause);
        try (HeldClaim held = new HeldClaim(folder, "forget", "forget " + UUID.randomUUID())) {
            held.claim.requireHeld();
            int segments = 0;
            for (String name : lookups) {
                segments += new SegmentFolder(FlinkFolder.of(directory + "/" + name)).erase();
            }
            return new Erased(ModelErasure.from(folder), versions.from(files), segments);
        }
    }

    /** Has a directory that a job is about to use, and its lookup tables, forget what another has. */
    public static void carryOver(String from, String to, List<String> lookups) throws IOException {
        Forgotten.copy(FlinkFolder.of(from), FlinkFolder.of(to));
        for (String name : lookups) {
            Forgotten.copy(FlinkFolder.of(from), FlinkFolder.of(to + "/" + name));
        }
    }
}
