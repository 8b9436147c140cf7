package dev.flinkps.internal.publish;

import dev.flinkps.internal.folder.Folder;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/**
 * Publishes an old version of a directory under a new number, and keeps later ones from readers. A job may be running meanwhile, but
 * only one rollback or release at a time.
 */
public final class Rollback {
    private final Folder folder;
    private final VersionDirectory directory;

    public Rollback(Folder folder) {
        this.folder = folder;
        directory = new VersionDirectory(folder);
    }

    /**
     * If this fails, the directory is as it was.
     *
     * @param fresh the life of the new version's chunks
     * @param millis the time now
     */
    public Commit to(long number, long fresh, long millis) throws IOException {
        Commit original = directory.commit(number);
        // Damage shows before anything is written.
        directory.forEachRow(original, chunk -> null);
        boolean wasHeld = Rollbacks.in(folder).hold();
        if (!wasHeld) {
            Rollbacks.writeHold(folder, VersionDirectory.highestOf(directory.numbers()));
        }
        Set<String> before = Set.copyOf(folder.list(Rollbacks.FOLDER));
        try {
            // Listed again: a reader may have taken a version that came just before the hold, but none that came after
            // it.
            VersionId id = new VersionId(fresh, VersionDirectory.highestOf(directory.numbers()) + 1);
            // The job may have compacted the original since it was read.
            Commit copy = directory.snapshot(
                    directory.commit(number),
                    original.repeatedAs(id).cutAt(millis),
                    directory.new Writer(Rollbacks.FOLDER));
            folder.replace(Rollbacks.nameOf(copy.number()), copy.encode());
            return copy;
        } catch (IOException | RuntimeException e) {
            try {
                undo(before, wasHeld);
            } catch (IOException failure) {
                e.addSuppressed(failure);
            }
            throw e;
        }
    }

    private void undo(Set<String> before, boolean wasHeld) throws IOException {
        List<String> added = folder.list(Rollbacks.FOLDER).stream()
                .filter(file -> !before.contains(file))
                .toList();
        // A write may fail after it has taken effect. Readers may then have the version, so it stays.
        if (VersionDirectory.numbersAmong(added).isEmpty()) {
            for (String file : added) {
                folder.delete(file);
            }
            if (!wasHeld) {
                release();
            }
        }
    }

    /** Lets the versions that are committed from now on reach readers. Returns whether there was a hold. */
    public boolean release() throws IOException {
        boolean held = folder.exists(Rollbacks.HOLD);
        folder.delete(Rollbacks.HOLD);
        return held;
    }
}
