package dev.flinkps.flink.internal.loop;

import dev.flinkps.data.Codec;
import dev.flinkps.data.Codecs;
import dev.flinkps.flink.internal.TraceChunk;
import dev.flinkps.internal.trace.Frames;
import java.util.List;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Sends the examples of a stream to the trace, as a worker learns them. They are on the same side of every barrier as their batch's
 * push, so a restore takes back both or neither.
 */
record BatchRecorder<I>(int worker, int workers, boolean restored, Codec<List<I>> codec, Output<?> output) {
    void record(List<I> batch) {
        Frames.ofBatch(
                worker,
                Codecs.encode(codec, batch),
                content -> output.collect(
                        ServerOperator.TRACE,
                        new StreamRecord<>(new TraceChunk(workers, TraceChunk.UNKNOWN, restored, content))));
    }
}
