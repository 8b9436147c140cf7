package dev.flinkps.ml.internal.roll;

import dev.flinkps.ml.internal.events.Event;
import dev.flinkps.ml.internal.queue.Entry;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.flink.core.memory.DataOutputSerializer;

/**
 * Writes a record or a label of a stream as an {@link Entry}. Its key is its time, its content and a random number, and all entries that stem
 * from it keep that key. Each reader needs one of these.
 *
 * <pre>long identity, and then the event and the example, or int head and float label</pre>
 */
public final class EventEntry {
    /** The kinds: a record with an example, one that is not learned, and a label. */
    public static final int EXAMPLE = 0;

    public static final int ONLY_EVENT = 1;
    public static final int LABEL = 2;

    private final DataOutputSerializer out = new DataOutputSerializer(1024);
    private final SplittableRandom serials = new SplittableRandom(new SecureRandom().nextLong());

    /** An example is to follow if it has one, and then {@link #finish}. */
    public DataOutputSerializer begin(Event event, long identity, boolean hasExample) throws IOException {
        Entry.begin(
                        out,
                        event.time(),
                        event.time(),
                        event.content(),
                        serials.nextLong(),
                        hasExample ? EXAMPLE : ONLY_EVENT)
                .writeLong(identity);
        event.write(out);
        return out;
    }

    public byte[] finish() {
        return Arrays.copyOf(Entry.of(out).bytes, out.length());
    }

    /** Of two labels of one time, the higher comes first. */
    public byte[] ofLabel(String id, int head, float value, long time) throws IOException {
        Entry.begin(out, time, time, ~Float.floatToIntBits(value), serials.nextLong(), LABEL)
                .writeLong(IdRules.identityOf(id));
        out.writeInt(head);
        out.writeFloat(value);
        return finish();
    }
}
