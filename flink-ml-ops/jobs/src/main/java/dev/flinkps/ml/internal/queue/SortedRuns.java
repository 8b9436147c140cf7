package dev.flinkps.ml.internal.queue;

import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** The {@link Run}s of each key group, oldest first. It merges the newest when they become many, so that a reader has few to look at. */
public final class SortedRuns {
    /** Formats 1 and 2 had a value for each id. */
    private static final int FORMAT = 3;

    /** The number of the page that lists a group's runs. */
    private static final long DIRECTORY = -1;

    /** Runs that follow each other are cheap to read, and are merged only to keep the directory short. */
    private static final int MOST_IN_A_LEVEL = 64;

    /** Gives entries in their order, and then null. */
    public interface Entries {
        @Nullable
        Entry next() throws IOException;
    }

    /** Divides entries into pages. */
    public interface Layout {
        void fill(Run empty, Entries entries, long atMost) throws IOException;
    }

    private final Pages pages;
    private final int mostOverlapping;
    private final List<List<Run>> groups = new ArrayList<>();
    private final byte[][] directories;

    public SortedRuns(Pages pages, int mostOverlapping) throws IOException {
        this.pages = pages;
        this.mostOverlapping = mostOverlapping;
        directories = new byte[pages.groups()][];
        for (int group = 0; group < directories.length; group++) {
            byte[] stored = pages.get(group, DIRECTORY);
            directories[group] = stored == null ? new byte[0] : stored;
            groups.add(read(group));
        }
    }

    private List<Run> read(int group) throws IOException {
        List<Run> runs = new ArrayList<>();
        DataInputDeserializer in = new DataInputDeserializer(directories[group]);
        int format = in.available() > 0 ? in.readInt() : FORMAT;
        if (format != FORMAT) {
            throw new BadInputException("The stored state has format " + format + ", which needs a newer release.");
        }
        while (in.available() > 0) {
            runs.add(Run.read(pages, group, in));
        }
        return runs;
    }

    public List<Run> of(int group) {
        return groups.get(group);
    }

    /** Those that have entries left. */
    public List<Run> all() {
        groups.forEach(runs -> runs.removeIf(run -> run.entries == 0));
        return groups.stream().flatMap(List::stream).toList();
    }

    /** Writes a run for each group that has any of these entries. */
    public void add(Collection<Entry> buffered, Layout layout) throws IOException {
        List<List<Entry>> byGroup = Stream.<List<Entry>>generate(ArrayList::new)
                .limit(groups.size())
                .toList();
        buffered.forEach(entry -> byGroup.get(entry.group).add(entry));
        for (int group = 0; group < groups.size(); group++) {
            List<Entry> entries = byGroup.get(group);
            of(group).removeIf(run -> run.entries == 0);
            if (!entries.isEmpty()) {
                Iterator<Entry> sorted = newestOfEachKey(entries).iterator();
                append(group, 0, layout, () -> sorted.hasNext() ? sorted.next() : null, entries.size());
                merge(group, layout);
            }
        }
    }

    private static List<Entry> newestOfEachKey(List<Entry> entries) {
        entries.sort(Entry::byKeyNewestFirst);
        int kept = 1;
        for (int at = 1; at < entries.size(); at++) {
            if (entries.get(at).compareKey(entries.get(kept - 1)) != 0) {
                entries.set(kept++, entries.get(at));
            }
        }
        return entries.subList(0, kept);
    }

    private void append(int group, int level, Layout layout, Entries entries, long atMost) throws IOException {
        List<Run> runs = of(group);
        Run run = new Run(pages, group, runs.isEmpty() ? 0 : runs.get(runs.size() - 1).number + 1, level);
        layout.fill(run, entries, atMost);
        if (run.entries == 0) {
            run.delete();
        }
        runs.add(run);
        runs.removeIf(each -> each.entries == 0);
    }

    private void merge(int group, Layout layout) throws IOException {
        for (int level = 0; ; level++) {
            int merged = level;
            List<Run> newest =
                    of(group).stream().filter(run -> run.level <= merged).toList();
            if (newest.size() < MOST_IN_A_LEVEL && overlap(newest) < mostOverlapping) {
                return;
            }
            long entries = newest.stream().mapToLong(run -> run.entries).sum();
            append(group, level + 1, layout, new RunMerge(newest)::next, entries);
        }
    }

    /** The most runs that may have entries of one order. */
    private static int overlap(List<Run> runs) {
        int most = 0;
        for (Run run : runs) {
            int around = 0;
            for (Run other : runs) {
                around += other.first <= run.first && run.first <= other.last ? 1 : 0;
            }
            most = Math.max(most, around);
        }
        return most;
    }

    /** Stores which runs there are, and how far each has been read. Only a restore reads that, so it is written only for a checkpoint. */
    public void save() throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(1024);
        for (int group = 0; group < directories.length; group++) {
            List<Run> runs = of(group);
            runs.removeIf(run -> run.entries == 0);
            out.clear();
            if (!runs.isEmpty()) {
                out.writeInt(FORMAT);
            }
            for (Run run : runs) {
                run.write(out);
            }
            byte[] directory = out.getCopyOfBuffer();
            if (Arrays.equals(directory, directories[group])) {
                continue;
            }
            directories[group] = directory;
            if (runs.isEmpty()) {
                pages.remove(group, DIRECTORY);
            } else {
                pages.put(group, DIRECTORY, directory);
            }
        }
    }
}
