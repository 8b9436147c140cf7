package dev.flinkps.ml.labels;

import dev.flinkps.ml.internal.queue.Arena;
import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.queue.IdFilter;
import dev.flinkps.ml.internal.queue.Pages;
import dev.flinkps.ml.internal.queue.Room;
import dev.flinkps.ml.internal.queue.Run;
import dev.flinkps.ml.internal.queue.SortedRuns;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.IOException;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * What is {@link Known} of each id. The latest changes wait on the heap, and the others in runs that are sorted by the hashes of the ids.
 * Each run has a filter, so a new id is nearly always recognized without a read.
 */
final class IdIndex {
    private static final int MOST_OVERLAPPING_RUNS = 8;
    private static final int IDS_IN_A_PAGE = 24;

    private final JoinRules rules;
    private final JoinProgress progress;
    private final Room room;
    private final int groups;
    private final SortedRuns runs;
    private final Long2ObjectOpenHashMap<Entry> buffer = new Long2ObjectOpenHashMap<>();
    private final DataOutputSerializer out = new DataOutputSerializer(1024);
    private final DataOutputSerializer page = new DataOutputSerializer(1024);
    private final Arena arena = new Arena();

    IdIndex(JoinRules rules, JoinProgress progress, Pages pages, Room room) throws IOException {
        this.rules = rules;
        this.progress = progress;
        this.room = room;
        groups = pages.groups();
        runs = new SortedRuns(pages, MOST_OVERLAPPING_RUNS);
        fitTheRoom();
    }

    /** It is never negative. Checkpoints depend on it. */
    private static long hashOf(String id) {
        long hash = id.length();
        for (int at = 0; at < id.length(); at++) {
            hash = Long.rotateLeft((hash ^ id.charAt(at)) * 0x9e3779b97f4a7c15L, 29);
        }
        return HashCommon.murmurHash3(hash) >>> 1;
    }

    /** Each page of a run has an equal share of all hashes, so none has to be searched for. */
    private static int pageOf(long hash, int pages) {
        return (int) Math.multiplyHigh(hash, 2L * pages);
    }

    /** What is known at the present time of the clock. */
    Known get(int group, String id) throws IOException {
        Entry entry = find(group, id);
        if (entry == null) {
            return Known.NOTHING;
        }
        DataInputDeserializer in = entry.value();
        long keptUntil = in.readLong();
        long clock = progress.furthestClockSince(in.readInt());
        return Known.read(in, keptUntil).at(clock, rules);
    }

    private @Nullable Entry find(int group, String id) throws IOException {
        long hash = hashOf(id);
        Entry buffered = buffer.get(hash);
        if (buffered != null && buffered.id().equals(id)) {
            return buffered;
        }
        List<Run> all = runs.of(group);
        for (int newest = all.size() - 1; newest >= 0; newest--) {
            Run run = all.get(newest);
            if (run.filter().mayHave(hash)) {
                byte[] bytes = run.page(pageOf(hash, run.pages));
                for (int at = 0; at < bytes.length; ) {
                    Entry entry = new Entry(bytes, at);
                    if (entry.order == hash && entry.id().equals(id)) {
                        return entry;
                    }
                    at = entry.end();
                }
            }
        }
        return null;
    }

    void put(int group, String id, Known known) throws IOException {
        Entry.begin(out, hashOf(id), id, 0);
        // Were it dropped before the entries that it replaces, one of those would count again.
        out.writeLong(Math.max(known.keptUntil(), known.expiry(rules)));
        out.writeInt(progress.setbacks());
        known.write(out);
        Entry entry = Entry.of(out);
        Entry sameHash = buffer.get(entry.order);
        if (arena.bytes() > room.bufferBytes() / 2 || (sameHash != null && sameHash.compareKey(entry) != 0)) {
            flush();
        }
        buffer.put(entry.order, arena.copy(entry, group));
    }

    private void flush() throws IOException {
        for (Run run : runs.all()) {
            if (run.keptUntil <= progress.clock) {
                run.delete();
            }
        }
        runs.add(buffer.values(), this::fill);
        buffer.clear();
        arena.clear();
        fitTheRoom();
    }

    private void fill(Run run, SortedRuns.Entries entries, long atMost) throws IOException {
        int pages = Math.toIntExact(atMost / IDS_IN_A_PAGE + 1);
        IdFilter filter = IdFilter.forAtMost(atMost, room.filterBytes() / groups);
        run.startCaching();
        for (Entry entry = entries.next(); entry != null; entry = entries.next()) {
            if (run.cachedBytes > room.cacheBytes() / groups) {
                run.stopCaching();
            }
            long keptUntil = entry.firstLong();
            if (keptUntil > progress.clock) {
                while (run.pages < pageOf(entry.order, pages)) {
                    run.endPage(page);
                }
                run.add(entry, page);
                run.keptUntil = Math.max(run.keptUntil, keptUntil);
                filter.add(entry.order);
            }
        }
        while (run.pages < pages) {
            run.endPage(page);
        }
        run.keep(filter);
    }

    private void fitTheRoom() {
        for (int group = 0; group < groups; group++) {
            shrinkFilters(runs.of(group).stream().map(Run::filter).toList());
            shrinkCache(runs.of(group));
        }
    }

    /** With more ids than the filters have room for, more new ids cost a read. */
    private void shrinkFilters(List<IdFilter> filters) {
        long most = Math.max(room.filterBytes() / groups, (long) Long.BYTES * filters.size());
        while (filters.stream().mapToLong(IdFilter::bytes).sum() > most) {
            Collections.max(filters, Comparator.comparingLong(IdFilter::bytes)).halve();
        }
    }

    /** Most labels come soon after their impressions, so the newest runs stay. */
    private void shrinkCache(List<Run> oldestFirst) {
        long bytes = 0;
        for (int newest = oldestFirst.size() - 1; newest >= 0; newest--) {
            bytes += oldestFirst.get(newest).cachedBytes;
            if (bytes > room.cacheBytes() / groups) {
                oldestFirst.get(newest).stopCaching();
            }
        }
    }

    /** Leaves nothing that is only on the heap. */
    void save() throws IOException {
        flush();
        runs.save();
    }
}
