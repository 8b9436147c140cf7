package dev.flinkps.internal.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;

/** Brings an assembler up to the newest version of a directory that neither a gate nor a rollback holds back. */
public final class DirectoryFollower implements Runnable {
    /** A damaged version is not read again at every look. */
    private static final int LOOKS_PER_RETRY = 30;

    private static final int MOST_ATTEMPTS = 5;

    private final VersionDirectory directory;
    private final Assembler<?> assembler;
    private long failedAt = -1;
    private int looks;
    private int requestsAtLoad;

    public DirectoryFollower(Folder folder, Assembler<?> assembler) {
        directory = new VersionDirectory(folder);
        this.assembler = assembler;
    }

    public static LayeredVersion load(Folder folder, long number) throws IOException {
        try {
            return assemble(folder, number);
        } catch (BadInputException e) {
            String reason = String.valueOf(e.getMessage());
            throw reason.contains(folder.location()) ? e : new BadInputException(folder.location() + ": " + reason, e);
        }
    }

    private static LayeredVersion assemble(Folder folder, long number) throws IOException {
        Assembler<?> assembler = new Assembler<>(number, Function.identity());
        return new DirectoryFollower(folder, assembler).loadPinned(number);
    }

    public LayeredVersion loadPinned(long number) throws IOException {
        advanceTo(number);
        return assembler
                .shown()
                .orElseThrow(() -> new BadInputException("Version " + number + " is damaged: it lacks a whole chunk."));
    }

    /** The number that a reader would serve, if the directory is whole. */
    public static OptionalLong newestServed(VersionDirectory directory, long after) throws IOException {
        List<Long> numbers = directory.allowedNumbers();
        for (int i = numbers.size() - 1; i >= 0 && numbers.get(i) > after; i--) {
            if (!directory.commit(numbers.get(i)).heldBack()) {
                return OptionalLong.of(numbers.get(i));
            }
        }
        return OptionalLong.empty();
    }

    @Override
    public void run() {
        long newest = 0;
        try {
            var unused = directory.forgotten.refresh();
            if (directory.forgotten.requests() > requestsAtLoad) {
                // The version that is served has lost rows, and a newer one may be long in coming.
                requestsAtLoad = directory.forgotten.requests();
                assembler.readAgain();
                failedAt = -1;
            }
            newest = newestServed(directory, assembler.readsAgain() ? served() - 1 : served())
                    .orElse(0);
            if (newest > 0 && (newest != failedAt || ++looks % LOOKS_PER_RETRY == 0)) {
                failedAt = newest;
                advanceUnlessDropped(newest);
            }
        } catch (IOException | BadInputException e) {
            if (!Thread.currentThread().isInterrupted() && (newest > 0 || looks++ % LOOKS_PER_RETRY == 0)) {
                assembler.report("A version cannot be read: " + e.getMessage());
            }
        } finally {
            assembler.show();
        }
    }

    private void advanceUnlessDropped(long number) throws IOException {
        try {
            advanceTo(number);
        } catch (IOException | BadInputException e) {
            if (directory.numbers().contains(number)) {
                throw e;
            }
        }
    }

    private long served() {
        return assembler.shown().map(LayeredVersion::number).orElse(0L);
    }

    /** The publisher may compact or drop what is being read. That is no damage, and the directory then names other files. */
    private void advanceTo(long number) throws IOException {
        List<Commit> failed = List.of();
        for (int attempt = 1; ; attempt++) {
            List<Commit> chain = List.of();
            try {
                chain = directory.chain(directory.commit(number), assembler.head());
                read(chain);
                return;
            } catch (IOException | BadInputException e) {
                if (attempt == MOST_ATTEMPTS || (attempt > 1 && chain.equals(failed))) {
                    throw e;
                }
                failed = chain;
            }
        }
    }

    private void read(List<Commit> chain) throws IOException {
        if (chain.get(chain.size() - 1).parent() == 0) {
            // After a rollback, the job's next version builds on a snapshot that is older than the one being served.
            assembler.startOver();
        }
        for (int i = chain.size() - 1; i >= 0; i--) {
            Commit commit = chain.get(i);
            // Compaction gives a version other chunks under the same id, so none of an earlier try may stay.
            assembler.discard(commit.id());
            directory.read(commit, assembler::takeInOrder);
            assembler.takeInOrder(commit.encode());
            if (!assembler.head().map(Commit::id).equals(Optional.of(commit.id()))) {
                break;
            }
        }
        assembler.show();
    }
}
