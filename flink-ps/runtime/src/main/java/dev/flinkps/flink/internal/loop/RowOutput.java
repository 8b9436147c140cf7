package dev.flinkps.flink.internal.loop;

import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.tables.TableShape;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/** How a model's rows leave the loop, as records of a type that the caller chooses. */
public record RowOutput<R>(TypeInformation<R> type, Maker<R> maker) implements Serializable {
    /** Makes the record for one row, whose array it may keep. */
    public interface Maker<R> extends Serializable {
        R make(long version, String table, long key, float[] values);
    }

    public OutputTag<R> tag() {
        return new OutputTag<>("rows", type);
    }

    /** Emits a final model's rows, without their slots. */
    void emit(TableShard table, Output<?> output) {
        OutputTag<R> tag = tag();
        TableShape shape = table.shape();
        table.forEachRow((key, cells) -> output.collect(
                tag, new StreamRecord<>(maker.make(0, shape.name(), key, Arrays.copyOf(cells, shape.width())))));
    }
}
