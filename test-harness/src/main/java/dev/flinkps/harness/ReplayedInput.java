package dev.flinkps.harness;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Codec;
import dev.flinkps.data.Codecs;
import dev.flinkps.data.Dataset;
import dev.flinkps.internal.data.ShareReader;
import dev.flinkps.internal.trace.TraceHeader;
import dev.flinkps.internal.trace.TraceReader;
import dev.flinkps.metric.MetricRecorder;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where one replayed worker gets its examples. */
interface ReplayedInput<I> {
    /** Makes a worker's input. */
    interface Opener<I> {
        ReplayedInput<I> open(int worker, TraceReader trace, MetricRecorder metrics);
    }

    /** The examples of the next batch, or null if the trace ends before them. */
    @Nullable
    List<I> take(TraceReader.Planned batch) throws IOException;

    /** The trace has been replayed to its end. */
    default void finish() {}

    default void close() {}

    /** The examples that a stream's trace holds. */
    static <I> Opener<I> recorded(Codec<List<I>> codec) {
        return (worker, trace, metrics) -> batch -> {
            byte[] examples = trace.nextExamples(worker);
            return examples == null ? null : Codecs.decode(codec, examples);
        };
    }

    static <I> Opener<I> of(Dataset<I> dataset) {
        return (worker, trace, metrics) -> new Share<>(worker, trace.header(), new ShareReader<>(dataset, metrics));
    }

    /** A worker's share of a dataset, cut into the recorded batches. */
    final class Share<I> implements ReplayedInput<I> {
        private final int worker;
        private final TraceHeader header;
        private final ShareReader<I> reader;
        private int epoch;
        private long taken;

        private Share(int worker, TraceHeader header, ShareReader<I> reader) {
            this.worker = worker;
            this.header = header;
            this.reader = reader;
            reader.addShare(worker, header.workers(), 0);
        }

        @Override
        public List<I> take(TraceReader.Planned batch) {
            if (!header.streaming() && batch.epoch() > epoch) {
                finish();
                epoch = batch.epoch();
                taken = 0;
                reader.addShare(worker, header.workers(), epoch);
            }
            List<I> examples = Stream.generate(reader::next)
                    .limit(batch.examples())
                    .takeWhile(Objects::nonNull)
                    .toList();
            taken += examples.size();
            if (examples.size() < batch.examples()) {
                throw new BadInputException("The input differs from the recorded run's in round " + batch.round()
                        + ": worker " + worker + "'s share ends after " + taken + " examples, but it had more.");
            }
            return examples;
        }

        /** A stream may have been stopped anywhere, but a dataset was read to its end. */
        @Override
        public void finish() {
            if (!header.streaming() && reader.next() != null) {
                throw new BadInputException("The input differs from the recorded run's: worker " + worker
                        + "'s share goes on after the " + taken + " examples that it had.");
            }
        }

        @Override
        public void close() {
            reader.close();
        }
    }
}
