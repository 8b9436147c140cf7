package dev.flinkps.internal.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Claim;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.store.RowVisitor;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.regex.Matcher;

/** What the holder of a {@link VersionDirectory}'s claim does to it. One thread may commit while another tidies. */
public final class DirectoryPublisher {
    private static final int LONGEST_CHAIN = 32;

    private final Folder folder;
    private final VersionDirectory directory;
    private final Claim claim;
    private final int keep;
    /** The files that no version needs, with the time at which each was first found so. */
    private final Map<String, Long> unusedSinceNanos = new HashMap<>();

    public DirectoryPublisher(Folder folder, Claim claim, int keep) {
        this.folder = folder;
        this.claim = claim;
        this.keep = keep;
        directory = new VersionDirectory(folder);
    }

    public void commit(List<Commit> commits) throws IOException {
        claim.requireHeld();
        for (Commit commit : commits) {
            directory.add(commit);
        }
    }

    /**
     * Compacts the newest version, and removes old ones.
     *
     * @param grace for which their chunks stay, since readers may be in the middle of them
     * @throws BadInputException if the newest version is damaged
     */
    public void tidy(Duration grace) throws IOException {
        List<Long> numbers = directory.numbers();
        if (!numbers.isEmpty()) {
            long newest = numbers.get(numbers.size() - 1);
            compact(newest);
            claim.requireHeld();
            sweep(retain(numbers), newest, grace);
        }
    }

    /** Makes a version a full snapshot if its chain has grown long, or larger than its base. Only the changed keys are held in memory. */
    private void compact(long number) throws IOException {
        List<Commit> chain = directory.chain(number, Optional.empty());
        Commit base = chain.get(chain.size() - 1);
        if (chain.size() <= LONGEST_CHAIN
                && chain.stream().mapToLong(Commit::bytes).sum() <= 3 * base.bytes()) {
            return;
        }
        VersionDirectory.Writer files = directory.new Writer();
        ChunkWriter writer = new ChunkWriter(chain.get(0).id(), 0, files);
        Map<String, LongOpenHashSet> overridden = new HashMap<>();
        for (Commit link : chain) {
            LongAdder chunks = new LongAdder();
            directory.read(link, bytes -> {
                Chunk chunk = new Chunk(bytes);
                chunks.increment();
                LongOpenHashSet newer = overridden.computeIfAbsent(chunk.table(), unused -> new LongOpenHashSet());
                RowVisitor rows = writer.rows(chunk.table(), chunk.width());
                chunk.forEachRow((key, values) -> {
                    if ((link.parent() == 0 ? !newer.contains(key) : newer.add(key)) && values.length > 0) {
                        rows.visit(key, values);
                    }
                });
            });
            if (chunks.sum() != link.chunks()) {
                throw new BadInputException(
                        "Version " + link.number() + " in " + folder.location() + " lacks a chunk.");
            }
        }
        writer.finish();
        commit(List.of(chain.get(0).withContent(0, writer.chunks(), writer.bytes(), files.finish())));
    }

    /** What must stay: files by name, and all files of the versions whose commits cannot be read. */
    private record Needed(Set<String> files, Set<Long> unreadable) {}

    /** Keeps the newest versions, the newest that was not held back, what these build on, and all that it cannot read. */
    private Needed retain(List<Long> numbers) throws IOException {
        Needed needed = new Needed(new HashSet<>(), new HashSet<>());
        Set<Long> parents = new HashSet<>();
        boolean servable = false;
        for (int age = 0; age < numbers.size(); age++) {
            long number = numbers.get(numbers.size() - 1 - age);
            boolean wanted = age < keep || parents.contains(number);
            Commit commit;
            try {
                commit = directory.commit(number);
            } catch (BadInputException e) {
                needed.unreadable.add(number);
                parents.add(wanted ? number - 1 : 0);
                continue;
            }
            if (wanted || (!servable && !commit.heldBack())) {
                servable |= !commit.heldBack();
                parents.add(commit.parent());
                needed.files.addAll(commit.files());
            } else {
                folder.delete(VersionDirectory.nameOf(number));
            }
        }
        return needed;
    }

    private void sweep(Needed needed, long newest, Duration grace) throws IOException {
        Set<String> unused = new HashSet<>();
        for (String file : folder.list("chunks")) {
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
