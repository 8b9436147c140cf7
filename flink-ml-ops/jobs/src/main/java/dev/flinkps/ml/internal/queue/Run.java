package dev.flinkps.ml.internal.queue;

import static java.util.Objects.requireNonNull;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** Sorted entries of one key group, in pages. They are written once, and then taken from the front, which deletes the pages. */
public final class Run {
    /** The place of the filter among the pages. */
    private static final int FILTER = Integer.MAX_VALUE;

    private final Pages store;
    public final int group;

    /** A newer run of a group has a higher one. */
    public final int number;

    /** How often its entries have been merged. */
    public final int level;

    public int pages;
    public long entries;

    /** No entry that is left has an order outside these. */
    public long first = Long.MAX_VALUE;

    public long last = Long.MIN_VALUE;

    /** Only a run of ids has these two: the time from which none of its entries is needed, and a filter. */
    public long keptUntil = Long.MIN_VALUE;

    private @Nullable IdFilter filter;

    /** Its pages, if they are on the heap too. */
    private @Nullable List<byte[]> cached;

    public long cachedBytes;

    private int headPage;
    private int headAt;
    private @Nullable Entry head;

    public Run(Pages store, int group, int number, int level) {
        this.store = store;
        this.group = group;
        this.number = number;
        this.level = level;
    }

    public static Run read(Pages store, int group, DataInput in) throws IOException {
        Run run = new Run(store, group, in.readInt(), in.readInt());
        run.pages = in.readInt();
        run.entries = in.readLong();
        run.first = in.readLong();
        run.last = in.readLong();
        run.keptUntil = in.readLong();
        run.headPage = in.readInt();
        run.headAt = in.readInt();
        run.filter = in.readBoolean() ? IdFilter.read(run.page(FILTER)) : null;
        return run;
    }

    public void write(DataOutput out) throws IOException {
        out.writeInt(number);
        out.writeInt(level);
        out.writeInt(pages);
        out.writeLong(entries);
        out.writeLong(first);
        out.writeLong(last);
        out.writeLong(keptUntil);
        out.writeInt(headPage);
        out.writeInt(headAt);
        out.writeBoolean(filter != null);
    }

    private long numberOf(int page) {
        return (long) number << Integer.SIZE | page;
    }

    public byte[] page(int page) throws IOException {
        byte[] bytes = cached != null ? cached.get(page) : store.get(group, numberOf(page));
        if (bytes == null) {
            throw new IOException("The stored state lacks page " + page + " of run " + number + ".");
        }
        return bytes;
    }

    /** Adds an entry to the page that is being written. */
    public void add(Entry entry, DataOutputSerializer page) throws IOException {
        entry.writeTo(page);
        entries++;
        first = Math.min(first, entry.order);
        last = entry.order;
    }

    public void endPage(DataOutputSerializer page) throws IOException {
        byte[] bytes = page.getCopyOfBuffer();
        page.clear();
        store.put(group, numberOf(pages++), bytes);
        if (cached != null) {
            cached.add(bytes);
            cachedBytes += bytes.length;
        }
    }

    /** Keeps the pages on the heap as they are written. */
    public void startCaching() {
        cached = new ArrayList<>();
    }

    public void stopCaching() {
        cached = null;
        cachedBytes = 0;
    }

    public void keep(IdFilter ofEntries) throws IOException {
        filter = ofEntries;
        store.put(group, numberOf(FILTER), ofEntries.stored());
    }

    public IdFilter filter() {
        return requireNonNull(filter);
    }

    /** The first entry, if its page is in memory. */
    @Nullable
    public Entry head() {
        return head;
    }

    public void loadHead() throws IOException {
        byte[] page = page(headPage);
        while (page.length == 0) {
            store.remove(group, numberOf(headPage++));
            page = page(headPage);
        }
        head = new Entry(page, headAt);
        first = head.order;
    }

    public void dropHead() throws IOException {
        Entry taken = requireNonNull(head);
        headAt = taken.end();
        if (--entries == 0) {
            delete();
        } else if (headAt < taken.bytes.length) {
            head = new Entry(taken.bytes, headAt);
            first = head.order;
        } else {
            store.remove(group, numberOf(headPage++));
            headAt = 0;
            head = null;
        }
    }

    public void delete() throws IOException {
        while (headPage < pages) {
            store.remove(group, numberOf(headPage++));
        }
        if (filter != null) {
            store.remove(group, numberOf(FILTER));
        }
        stopCaching();
        entries = 0;
        head = null;
    }
}
