package dev.flinkps.internal.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Claim;
import dev.flinkps.internal.folder.Folder;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;

/** What the holder of a {@link VersionDirectory}'s claim does to it. One thread may commit while another tidies. */
public final class DirectoryPublisher {
    private static final int LONGEST_CHAIN = 32;
    /** Servers look each second, but have clocks of their own. */
    private static final long MILLIS_FOR_SERVERS_TO_FORGET = 300_000;

    private final Folder folder;
    private final VersionDirectory directory;
    private final Claim claim;
    private final Retention retention;
    /** The files that no version needs, with the time at which each was first found so. */
    private final Map<String, Long> unusedSinceNanos = new HashMap<>();

    /** The files of versions that may have been cut before all servers had heard of the latest forgotten keys. */
    private final Queue<String> toErase = new ConcurrentLinkedQueue<>();

    private int requestsSeen;
    private long suspectUntilMillis;

    public DirectoryPublisher(Folder folder, Claim claim, Retention retention) {
        this.folder = folder;
        this.claim = claim;
        this.retention = retention;
        directory = new VersionDirectory(folder);
    }

    /** Returns the commits as they were stored, since a rollback holds them back. */
    public List<Commit> commit(List<Commit> commits) throws IOException {
        claim.requireHeld();
        List<Commit> stored = new ArrayList<>();
        for (Commit commit : commits) {
            stored.add(Rollbacks.in(folder).applyTo(commit));
            directory.add(stored.get(stored.size() - 1));
        }
        var unused = directory.forgotten.refresh();
        if (directory.forgotten.requests() > requestsSeen) {
            requestsSeen = directory.forgotten.requests();
            suspectUntilMillis = System.currentTimeMillis() + MILLIS_FOR_SERVERS_TO_FORGET;
        }
        commits.stream()
                .filter(commit -> commit.cutMillis() < suspectUntilMillis)
                .forEach(commit -> toErase.addAll(commit.files()));
        return stored;
    }

    /**
     * Compacts the newest version, and removes old ones.
     *
     * @param grace for which their chunks stay, since readers may be in the middle of them
     * @throws BadInputException if the newest version is damaged
     */
    public void tidy(Duration grace) throws IOException {
        for (String file = toErase.peek(); file != null; toErase.remove(), file = toErase.peek()) {
            var unused = new Erasure(folder, directory.forgotten).from(List.of(file));
        }
        List<Long> numbers = directory.numbersOfJobs();
        if (numbers.isEmpty()) {
            return;
        }
        long newest = VersionDirectory.highestOf(numbers);
        List<Commit> chain = directory.chain(directory.commitOfJob(newest), Optional.empty());
        if (chain.size() > LONGEST_CHAIN
                || chain.stream().mapToLong(Commit::bytes).sum()
                        > 3 * chain.get(chain.size() - 1).bytes()) {
            compact(chain.get(0));
        }
        // A rollback writes its files under a hold. So those that are listed before a look without one belong to no
        // rollback under way.
        List<String> files = new ArrayList<>(folder.list(Rollbacks.FOLDER));
        Rollbacks rollbacks = Rollbacks.in(folder);
        if (rollbacks.hold()) {
            files.clear();
        }
        claim.requireHeld();
        Needed needed = retain(numbers, rollbacks);
        files.addAll(folder.list("chunks"));
        sweep(files, needed, newest, grace);
    }

    /** Makes a version a full snapshot. */
    private Commit compact(Commit version) throws IOException {
        Commit full = directory.snapshot(version, version, directory.new Writer());
        claim.requireHeld();
        directory.add(full);
        return full;
    }

    /** What must stay: files by name, and all files of the versions whose commits cannot be read. */
    private record Needed(Set<String> files, Set<Long> unreadable) {}

    private static String fileOf(Commit commit) {
        return commit.rollbackOf() > 0 ? Rollbacks.nameOf(commit.number()) : VersionDirectory.nameOf(commit.number());
    }

    /** Oldest first, and a rollback after a job's version of the same number. */
    private List<Commit> readable(List<Long> numbers, Rollbacks rollbacks, Set<Long> unreadable) throws IOException {
        List<Commit> commits = new ArrayList<>();
        for (boolean ofJobs : List.of(true, false)) {
            for (long number : ofJobs ? numbers : rollbacks.numbers()) {
                try {
                    commits.add(directory.commitIn(
                            ofJobs ? VersionDirectory.nameOf(number) : Rollbacks.nameOf(number), number));
                } catch (BadInputException e) {
                    unreadable.add(number);
                }
            }
        }
        commits.sort(Comparator.comparingLong(Commit::number));
        return commits;
    }

    /** Keeps what the retention asks for, the job's newest version, what these build on, and all that it cannot read. */
    private Needed retain(List<Long> numbers, Rollbacks rollbacks) throws IOException {
        Needed needed = new Needed(new HashSet<>(), new HashSet<>());
        List<Commit> commits = readable(numbers, rollbacks, needed.unreadable);
        Set<Commit> wanted = retention.newestAmong(commits);
        for (Commit landmark : retention.landmarksAmong(commits)) {
            Commit kept = wanted.contains(landmark) ? landmark : standingAlone(landmark);
            commits.set(commits.indexOf(landmark), kept);
            wanted.add(kept);
        }
        Set<Long> parents = new HashSet<>(Set.of(VersionDirectory.highestOf(numbers)));
        Collections.reverse(commits);
        for (Commit commit : commits) {
            boolean builtOn = commit.rollbackOf() == 0 && parents.contains(commit.number());
            // During a hold, somebody may yet want to go back further.
            if (wanted.contains(commit) || builtOn || (rollbacks.hold() && !commit.heldBack())) {
                long parent = commit.parent();
                while (parents.add(parent) && needed.unreadable.contains(parent)) {
                    parent--;
                }
                needed.files.addAll(commit.files());
            } else {
                folder.delete(fileOf(commit));
            }
        }
        return needed;
    }

    /** An old version would otherwise keep its whole chain. One that is damaged must not stop the job, which no longer builds on it. */
    private Commit standingAlone(Commit version) throws IOException {
        try {
            return version.parent() == 0 ? version : compact(version);
        } catch (BadInputException e) {
            return version;
        }
    }

    private void sweep(List<String> files, Needed needed, long newest, Duration grace) throws IOException {
        Set<String> unused = new HashSet<>();
        for (String file : files) {
            Matcher name = Commit.FILE.matcher(file);
            long number = name.matches() ? Long.parseLong(name.group(1)) : Long.MAX_VALUE;
            // Those of later versions are waiting for their commit.
            if (number <= newest && !needed.files.contains(file) && !needed.unreadable.contains(number)) {
                unused.add(file);
            }
        }
        folder.list("versions").stream()
                .filter(Folder.TEMPORARY.asMatchPredicate())
                .forEach(unused::add);
        unusedSinceNanos.keySet().retainAll(unused);
        long now = System.nanoTime();
        for (String file : unused) {
            if (now - unusedSinceNanos.computeIfAbsent(file, first -> now) >= grace.toNanos()) {
                folder.delete(file);
            }
        }
    }
}
