package dev.flinkps.ml.internal.roll;

import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.queue.Pages;
import dev.flinkps.ml.internal.queue.Room;
import dev.flinkps.ml.internal.queue.TimeQueue;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** Sorts more entries than the heap holds, in a temporary file. Add all before taking any. */
final class Sorter implements Closeable {
    private static final long MOST_BUFFER_BYTES = 32 << 20;
    private static final int PAGE_BYTES = 64 << 10;

    private record Place(long position, int length) {}

    private final TemporaryFile file = new TemporaryFile();
    private final DataOutputSerializer out = new DataOutputSerializer(256);
    private final TimeQueue queue = new TimeQueue(
            new FilePages(),
            new Room(Math.min(MOST_BUFFER_BYTES, Runtime.getRuntime().maxMemory() / 32), 0, 0, PAGE_BYTES));

    Sorter() throws IOException {}

    private final class FilePages implements Pages {
        private final Long2ObjectOpenHashMap<Place> places = new Long2ObjectOpenHashMap<>();

        @Override
        public int groups() {
            return 1;
        }

        @Override
        public byte @Nullable [] get(int group, long number) throws IOException {
            Place place = places.get(number);
            if (place == null) {
                return null;
            }
            byte[] page = new byte[place.length];
            new DataInputStream(file.unbuffered(place.position)).readFully(page);
            return page;
        }

        @Override
        public void put(int group, long number, byte[] page) throws IOException {
            file.out.write(page);
            places.put(number, new Place(file.flush() - page.length, page.length));
        }

        @Override
        public void remove(int group, long number) {
            places.remove(number);
        }
    }

    /** Starts an entry, whose value is to follow, and then {@link #add}. */
    DataOutputSerializer begin(long order, long first, long second, long third, int kind) throws IOException {
        return Entry.begin(out, order, first, second, third, kind);
    }

    void add() throws IOException {
        queue.add(0, Entry.of(out));
    }

    /** The next entry, unless its order is beyond this one. */
    @Nullable
    Entry poll(long order) throws IOException {
        return queue.poll(order);
    }

    @Nullable
    Entry peek() throws IOException {
        return queue.peek(Long.MAX_VALUE);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
