package dev.flinkps.internal.data;

import dev.flinkps.data.Codec;
import dev.flinkps.data.Dataset;
import dev.flinkps.internal.wire.Codecs;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.metric.Metrics;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Copies a share into a {@link Spool} when it is first opened, and reads every epoch from there. */
public final class ShuffledDataset<T> implements Dataset<T> {
    private static final long serialVersionUID = 1L;
    private static final int VERSION = 1;
    private static final int EXAMPLES_PER_REPORT = 1024;

    private record Share(int worker, int workers) {}

    /** @param metrics what the source recorded while it was copied, which counts in every epoch */
    private record Copy(Spool spool, Metrics metrics) {}

    private final Dataset<T> source;
    private final long seed;

    /** A reader takes its copy out while it is open, so that closing the dataset never disturbs one. */
    private transient @Nullable Map<Share, Copy> idle;

    public ShuffledDataset(Dataset<T> source, long seed) {
        this.source = source;
        this.seed = seed;
    }

    @Override
    public List<byte[]> share(int worker, int workers, int epoch) {
        return List.of(positionOf(new Share(worker, workers), epoch, 0));
    }

    private static byte[] positionOf(Share share, int epoch, long taken) {
        return new WireWriter()
                .number(VERSION)
                .number(share.worker)
                .number(share.workers)
                .number(epoch)
                .number(taken)
                .toBytes();
    }

    private synchronized Map<Share, Copy> idle() {
        if (idle == null) {
            idle = new ConcurrentHashMap<>();
        }
        return idle;
    }

    private Copy copy(Share share) throws IOException {
        MetricTally metrics = new MetricTally();
        Spool spool = new Spool();
        try (ShareReader<T> examples = new ShareReader<>(source, metrics)) {
            examples.addShare(share.worker, share.workers, 0);
            for (T example = examples.next(); example != null; example = examples.next()) {
                spool.append(Codecs.encode(codec(), example));
            }
        } catch (IOException | RuntimeException e) {
            spool.close();
            throw e;
        }
        return new Copy(spool, metrics.peek());
    }

    @Override
    public Reader<T> open(byte[] position, MetricRecorder metrics) throws IOException {
        WireReader in = new WireReader(position).version("A position in shuffled data", VERSION);
        Share share = new Share(in.integer(), in.integer());
        int epoch = in.integer();
        Copy kept = idle().remove(share);
        Copy copy = kept == null ? copy(share) : kept;
        Spool.Pass pass = copy.spool.read(OptionalLong.of(Spool.seedOf(seed, share.worker, epoch)), in.number());
        double fractionEach = copy.metrics.sum(FRACTION_READ) / (double) Math.max(1, copy.spool.size());
        return new Reader<>() {
            @Override
            public @Nullable T next() throws IOException {
                byte[] record = pass.next();
                if (record == null) {
                    metrics.record(FRACTION_READ, fractionEach * (double) (pass.taken() % EXAMPLES_PER_REPORT), 0);
                    copy.metrics.names().stream()
                            .filter(name -> !name.equals(FRACTION_READ))
                            .forEach(name -> metrics.record(name, copy.metrics.sum(name), copy.metrics.count(name)));
                    return null;
                }
                if (pass.taken() % EXAMPLES_PER_REPORT == 0) {
                    metrics.record(FRACTION_READ, fractionEach * EXAMPLES_PER_REPORT, 0);
                }
                return Codecs.decode(codec(), record);
            }

            @Override
            public byte[] position() {
                return positionOf(share, epoch, pass.taken());
            }

            @Override
            public void close() throws IOException {
                if (idle().putIfAbsent(share, copy) != null) {
                    copy.spool.close();
                }
            }
        };
    }

    @Override
    public void release() throws IOException {
        for (Share share : idle().keySet()) {
            Copy copy = idle().remove(share);
            if (copy != null) {
                copy.spool.close();
            }
        }
    }

    @Override
    public Codec<T> codec() {
        return source.codec();
    }

    @Override
    public String fingerprint() {
        return source.fingerprint() + ", shuffled by seed " + seed;
    }
}
