package dev.flinkps.internal.program;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.DivergenceException;
import dev.flinkps.internal.keys.Floats;
import dev.flinkps.internal.keys.KeyNumbers;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import dev.flinkps.internal.protocol.Values;
import dev.flinkps.internal.settings.ProgramSettings;
import dev.flinkps.metric.Metrics;
import dev.flinkps.table.NonFinite;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Slice;
import dev.flinkps.update.Merge;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Turns a program's slices of one table into messages, and the replies into values. */
final class TableClient {
    private static final long[] SAME_KEYS = {};

    final ParameterTable table;
    /** What 2-bit pushes have yet to send, for each value of the table. Empty without them. */
    final float[] residual;

    private final int index;
    private final int width;
    private final Session session;
    private final boolean half;
    private final float threshold;
    private final @Nullable HotRows hot;
    /** By the size of the slice, since clearing a large one would slow each small call. */
    private final Map<Integer, KeyNumbers> numbers = new HashMap<>();

    private @Nullable Sharding sharding;
    private @Nullable Slice lastSlice;
    private @Nullable Routing lastRouting;
    /** The servers remember its keys. */
    private @Nullable Routing lastSent;

    TableClient(ProgramSettings settings, int index, Session session) {
        this.index = index;
        this.session = session;
        table = settings.tables.get(index);
        width = table.width();
        half = settings.halfPrecision.contains(table.name());
        threshold = settings.thresholds.getOrDefault(table.name(), 0f);
        residual = new float[threshold == 0 ? 0 : (int) table.rows().orElseThrow() * width];
        Integer hotRows = settings.hotRows.get(table.name());
        hot = hotRows == null ? null : new HotRows(hotRows, width);
    }

    Sharding sharding() {
        if (sharding == null) {
            sharding = session.membership.sharding().of(table);
        }
        return sharding;
    }

    private Routing route(long[] keys) {
        int sizeClass = Integer.numberOfLeadingZeros(keys.length) / 2;
        return new Routing(keys, numbers.computeIfAbsent(sizeClass, unused -> new KeyNumbers()), sharding());
    }

    @SuppressWarnings("ReferenceEquality") // Comparing the keys would cost much of what this saves.
    private Routing route(Slice slice) {
        if (slice != lastSlice || lastRouting == null) {
            lastRouting = route(slice.keys());
            lastSlice = slice;
        }
        return lastRouting;
    }

    /** Tells calls apart in the journal. */
    long hashOf(Slice slice) {
        long hash = table.name().hashCode() + 31L * slice.size();
        long[] keys = route(slice).keys;
        for (int i = 0; i < keys.length; i++) {
            hash += keys[i] * (2L * i + 1);
        }
        return hash;
    }

    private long[] keysFor(Routing routing, int server) {
        return routing.equals(lastSent) ? SAME_KEYS : routing.keysOfServer[server];
    }

    /** Refuses values that do not fit the slice, and returns them as whole rows. */
    float[] checked(Slice slice, float[] values, boolean init) {
        if (values.length != slice.size()) {
            throw new BadInputException("The slice of table " + table.name() + " has " + slice.size() + " values, but "
                    + values.length + " were given.");
        }
        if (!table.shape().isEmpty() && slice.size() != table.all().size()) {
            throw new BadInputException(
                    "Tensor " + table.name() + " can be pulled in part, but pushed only whole. Use all().");
        }
        int bad = init || table.nonFinite() == NonFinite.FAIL ? Floats.firstNonFinite(values, 0, values.length) : -1;
        if (bad >= 0) {
            throw notFinite(slice.keys()[bad / width]);
        }
        return values.length % width == 0 ? values : Arrays.copyOf(values, (values.length / width + 1) * width);
    }

    private BadInputException notFinite(long key) {
        return new DivergenceException("The push to table " + table.name() + ", key " + key + " in round "
                + session.clock() + " is NaN or infinite.");
    }

    /** Returns, for each server, the number of the store that went there, or 0. */
    long[] store(Slice slice, float[] values, boolean init) {
        Routing routing = route(slice);
        float[] rows =
                routing.merge(values, width, init ? Merge.LAST : table.update().merge());
        boolean unchecked = table.nonFinite() == NonFinite.SKIP || rows.length < values.length;
        int bad = unchecked ? Floats.firstNonFinite(rows, 0, rows.length) : -1;
        if (bad < 0) {
            return store(routing, rows, init);
        }
        if (table.nonFinite() == NonFinite.FAIL) {
            throw notFinite(routing.keys[bad / width]);
        }
        int[] finite = IntStream.range(0, routing.keys.length)
                .filter(row -> Floats.firstNonFinite(rows, row * width, (row + 1) * width) < 0)
                .toArray();
        int dropped = routing.keys.length - finite.length;
        session.metrics.record(Metrics.SKIPPED_PUSHES, dropped, dropped);
        return store(route(select(routing.keys, finite)), Floats.gather(rows, width, finite, finite.length), init);
    }

    private static long[] select(long[] keys, int[] rows) {
        return Arrays.stream(rows).mapToLong(row -> keys[row]).toArray();
    }

    private long[] store(Routing routing, float[] rows, boolean init) {
        // All are encoded before any is sent, so that a refused push changes nothing.
        Values[] encoded = new Values[routing.rowsOfServer.length];
        for (int server = 0; server < encoded.length; server++) {
            int[] selected = routing.rowsOfServer[server];
            float[] part = Floats.gather(rows, width, selected, selected.length);
            encoded[server] = init ? new Values.Exact(part) : encode(routing.keysOfServer[server], part);
        }
        long[] tickets = new long[encoded.length];
        for (int server = 0; server < encoded.length; server++) {
            if (routing.rowsOfServer[server].length > 0) {
                tickets[server] = session.store(
                        server,
                        new ToServer.Store(
                                session.worker,
                                session.clock(),
                                index,
                                init,
                                keysFor(routing, server),
                                encoded[server]));
            }
        }
        lastSent = routing;
        return tickets;
    }

    private Values encode(long[] keys, float[] values) {
        if (threshold == 0) {
            return half ? Values.Half.of(values, table.name()) : new Values.Exact(values);
        }
        for (int row = 0; row < keys.length; row++) {
            int start = (int) keys[row] * width;
            for (int c = 0; c < width; c++) {
                float owed = residual[start + c] + values[row * width + c];
                float sent = owed >= threshold ? threshold : owed <= -threshold ? -threshold : 0;
                residual[start + c] = owed - sent;
                values[row * width + c] = sent;
            }
        }
        return Values.TwoBit.of(values, threshold);
    }

    float[] pull(Slice slice, long needs) {
        Routing routing = route(slice);
        float[] rows = routing.expand(hot == null ? fetch(routing, needs) : fetchThrough(hot, routing, needs), width);
        return rows.length == slice.size()
                ? rows
                : Arrays.copyOfRange(rows, slice.offset(), slice.offset() + slice.size());
    }

    private float[] fetchThrough(HotRows cache, Routing routing, long needs) {
        float[] rows = new float[routing.keys.length * width];
        int[] missed = IntStream.range(0, routing.keys.length)
                .filter(row -> !cache.read(routing.keys[row], needs, rows, row))
                .toArray();
        Floats.scatter(fetch(route(select(routing.keys, missed)), needs), width, missed, rows);
        return rows;
    }

    private float[] fetch(Routing routing, long needs) {
        float[] rows = new float[routing.keys.length * width];
        for (ToWorker.Fetched reply : ask(routing, needs, "", new float[0])) {
            int[] selected = routing.rowsOfServer[reply.server()];
            Floats.scatter(reply.values().get(0).floats(), width, selected, rows);
            for (int i = 0; hot != null && i < selected.length; i++) {
                hot.offer(routing.keys[selected[i]], reply.closed(), rows, selected[i]);
            }
        }
        return rows;
    }

    List<float[]> compute(Slice slice, long needs, String function, float[] argument) {
        if (!table.shape().isEmpty() && slice.size() != table.all().size()) {
            throw new BadInputException(
                    "A pull function works on the whole of tensor " + table.name() + ". Use all().");
        }
        Routing routing = route(slice);
        float[][] results = new float[routing.keys.length][];
        for (ToWorker.Fetched reply : ask(routing, needs, function, argument.clone())) {
            for (int i = 0; i < reply.values().size(); i++) {
                results[routing.rowsOfServer[reply.server()][i]] =
                        reply.values().get(i).floats();
            }
        }
        return Arrays.stream(routing.rowAt)
                .mapToObj(row -> results[row].clone())
                .toList();
    }

    private List<ToWorker.Fetched> ask(Routing routing, long needs, String function, float[] argument) {
        for (int server = 0; server < routing.rowsOfServer.length; server++) {
            if (routing.rowsOfServer[server].length > 0) {
                session.ask(
                        server,
                        new ToServer.Fetch(
                                session.worker,
                                session.clock(),
                                needs,
                                index,
                                keysFor(routing, server),
                                half,
                                function,
                                argument));
            }
        }
        lastSent = routing;
        return session.awaitReplies();
    }

    void invalidateCache() {
        if (hot != null) {
            hot.invalidate();
        }
    }
}
