package dev.flinkps.ml.internal.items;

import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.Forgetting;
import dev.flinkps.flink.Lookups;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.internal.retrieve.NamedItem;
import dev.flinkps.publish.LookupTable;
import dev.flinkps.publish.LookupWriter;
import it.unimi.dsi.fastutil.longs.Long2LongOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.Collector;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the items that a stream has had, and writes them beside the versions as they come, and beside the saved model at the end. It waits for no
 * checkpoint, since a name that a restore takes back does no harm: readers offer only the items that their version knows.
 */
public final class ItemNames extends AbstractStreamOperator<Void> implements OneInputStreamOperator<byte[], Void> {
    private static final long serialVersionUID = 1L;
    private static final long MILLIS_FOR_ROWS = 500;

    /** A topic's retention must never reach the start of the newest generation. */
    private static final long MILLIS_FOR_A_GENERATION = 3_600_000;

    private final FeatureStream.Tables tables;
    private transient @Nullable MapState<Long, byte[]> rows;
    private transient @Nullable List<LookupWriter> published;
    private transient Forgetting.@Nullable Watch forgotten;
    private transient boolean startsEmpty;
    private transient boolean hasNewRows;
    private transient long generationStart;

    private ItemNames(FeatureStream.Tables tables) {
        this.tables = tables;
    }

    public static void addTo(DataStream<SparseExample> examples, RecordFormat format, FeatureStream.Tables tables) {
        var unused = examples.flatMap(
                        new News(new NamedItem.Finder(format)), PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO)
                .name("find new items")
                .uid("items/news")
                .setParallelism(examples.getParallelism())
                .keyBy(row -> 0, Types.INT)
                .transform("name items", Types.VOID, new ItemNames(tables))
                .uid("items/names")
                .forceNonParallel();
    }

    /** Passes on an item's key and row, unless it has lately passed on the same. */
    private static final class News implements FlatMapFunction<SparseExample, byte[]> {
        private static final long serialVersionUID = 1L;
        private static final int MOST_REMEMBERED = 500_000;

        private final NamedItem.Finder finder;
        private final Long2LongOpenHashMap sent = new Long2LongOpenHashMap();

        News(NamedItem.Finder finder) {
            this.finder = finder;
        }

        @Override
        public void flatMap(SparseExample example, Collector<byte[]> out) {
            NamedItem item = finder.itemIn(example);
            if (item == null) {
                return;
            }
            if (sent.size() == MOST_REMEMBERED) {
                sent.clear();
            }
            byte[] row = item.encode();
            long hash = (long) Arrays.hashCode(row) << 1 | 1;
            if (sent.put(item.key(), hash) != hash) {
                out.collect(ByteBuffer.allocate(Long.BYTES + row.length)
                        .putLong(item.key())
                        .put(row)
                        .array());
            }
        }
    }

    @Override
    public void initializeState(StateInitializationContext context) {
        rows = context.getKeyedStateStore()
                .getMapState(new MapStateDescriptor<>(
                        "items", LongSerializer.INSTANCE, BytePrimitiveArraySerializer.INSTANCE));
        startsEmpty = !context.isRestored();
    }

    @Override
    public void open() throws Exception {
        setCurrentKey(0);
        if (startsEmpty && tables.seed() != null) {
            LookupTable seed = Lookups.open(tables.seed());
            LongArrayList keys = new LongArrayList();
            seed.forEachKey(keys::add);
            for (long key : keys) {
                requireNonNull(rows).put(key, seed.row(key));
            }
        }
        forgotten = new Forgetting.Watch(tables.directories());
        var unused = eraseForgotten();
        published = new ArrayList<>();
        for (FeatureStream.Place place : tables.published()) {
            published.add(place.open());
        }
        writeAll(published);
        flushLater();
    }

    /** Says whether there were new ones. */
    private boolean eraseForgotten() throws Exception {
        boolean hasNews = requireNonNull(forgotten).hasNews();
        setCurrentKey(0);
        for (long key : hasNews ? forgotten.keys() : new long[0]) {
            requireNonNull(rows).remove(key);
        }
        return hasNews;
    }

    private void writeAll(List<LookupWriter> writers) throws Exception {
        setCurrentKey(0);
        for (LookupWriter writer : writers) {
            for (Map.Entry<Long, byte[]> row : requireNonNull(rows).entries()) {
                writer.put(row.getKey(), row.getValue());
            }
            writer.complete();
        }
        generationStart = getProcessingTimeService().getCurrentProcessingTime();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failure of the callback fails the task.
    private void flushLater() {
        getProcessingTimeService()
                .registerTimer(getProcessingTimeService().getCurrentProcessingTime() + MILLIS_FOR_ROWS, now -> {
                    flush();
                    if (eraseForgotten() || now - generationStart > MILLIS_FOR_A_GENERATION) {
                        for (LookupWriter writer : requireNonNull(published)) {
                            writer.restart();
                        }
                        writeAll(published);
                    }
                    flushLater();
                });
    }

    private void flush() throws IOException {
        for (LookupWriter writer : hasNewRows ? requireNonNull(published) : List.<LookupWriter>of()) {
            writer.flush();
        }
        hasNewRows = false;
    }

    @Override
    public void processElement(StreamRecord<byte[]> record) throws Exception {
        long key = ByteBuffer.wrap(record.getValue()).getLong();
        byte[] row = Arrays.copyOfRange(record.getValue(), Long.BYTES, record.getValue().length);
        if (!requireNonNull(forgotten).has(key)
                && !Arrays.equals(row, requireNonNull(rows).get(key))) {
            rows.put(key, row);
            for (LookupWriter writer : requireNonNull(published)) {
                writer.put(key, row);
            }
            hasNewRows = true;
        }
    }

    /** So the versions that this checkpoint commits have their names. */
    @Override
    public void prepareSnapshotPreBarrier(long checkpoint) throws IOException {
        flush();
    }

    @Override
    public void finish() throws Exception {
        flush();
        if (tables.saved() != null) {
            try (LookupWriter writer = tables.saved().open()) {
                writeAll(List.of(writer));
            }
        }
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(published);
        IOUtils.closeAll(forgotten);
        super.close();
    }
}
