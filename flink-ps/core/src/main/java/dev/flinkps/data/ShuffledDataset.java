package dev.flinkps.data;

import dev.flinkps.internal.spool.Spool;
import dev.flinkps.metric.MetricRecorder;
import dev.flinkps.metric.Metrics;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Copies a share into a {@link Spool} when it is first opened, and reads every epoch from there. */
final class ShuffledDataset<T> implements Dataset<T> {
    private static final long serialVersionUID = 1L;
    private static final int VERSION = 1;
    private static final int EXAMPLES_PER_REPORT = 1024;

    private record Share(int worker, int workers) {}

    /** @param metrics what the source recorded while it was copied, which counts in every epoch */
    private record Copy(Spool spool, Metrics metrics) {}

    private static final class Total {
        double sum;
        long count;
    }

    private final Dataset<T> source;
    private final long seed;

    /** A reader takes its copy out while it is open, so that closing the dataset never disturbs one. */
    private transient @Nullable Map<Share, Copy> idle;

    ShuffledDataset(Dataset<T> source, long seed) {
        this.source = source;
        this.seed = seed;
    }

    @Override
    public List<byte[]> share(int worker, int workers, int epoch) {
        return List.of(positionOf(new Share(worker, workers), epoch, 0));
    }

    private static byte[] positionOf(Share share, int epoch, long taken) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        for (long number : new long[] {VERSION, share.worker, share.workers, epoch, taken}) {
            // Seven bits a byte, the lowest first. The eighth says that more follow.
            long rest = number;
            for (; rest > 0x7f; rest >>>= 7) {
                out.write((int) (rest | 0x80));
            }
            out.write((int) rest);
        }
        return out.toByteArray();
    }

    private static long nextNumber(ByteBuffer position) {
        byte lowest = position.get();
        return lowest >= 0 ? lowest : (lowest & 0x7f) | (nextNumber(position) << 7);
    }

    private synchronized Map<Share, Copy> idle() {
        if (idle == null) {
            idle = new ConcurrentHashMap<>();
        }
        return idle;
    }

    private Copy copy(Share share) throws IOException {
        Map<String, Total> totals = new HashMap<>();
        MetricRecorder recorder = (name, sum, count) -> {
            Total total = totals.computeIfAbsent(name, unused -> new Total());
            total.sum += sum;
            total.count += count;
        };
        Spool spool = new Spool();
        try {
            for (byte[] start : source.share(share.worker, share.workers, 0)) {
                try (Reader<T> examples = source.open(start, recorder)) {
                    for (T example = examples.next(); example != null; example = examples.next()) {
                        spool.append(Codecs.encode(codec(), example));
                    }
                }
            }
        } catch (IOException | RuntimeException e) {
            spool.close();
            throw e;
        } finally {
            source.release();
        }
        Metrics metrics = Metrics.NONE;
        for (Map.Entry<String, Total> total : totals.entrySet()) {
            metrics = metrics.plus(total.getKey(), total.getValue().sum, total.getValue().count);
        }
        return new Copy(spool, metrics);
    }

    @Override
    public Reader<T> open(byte[] position, MetricRecorder metrics) throws IOException {
        ByteBuffer in = ByteBuffer.wrap(position);
        long version = nextNumber(in);
        if (version != VERSION) {
            throw new BadInputException("A position in shuffled data has format version " + version
                    + ", but this release reads version " + VERSION + ". Upgrade flink-ps.");
        }
        Share share = new Share(Math.toIntExact(nextNumber(in)), Math.toIntExact(nextNumber(in)));
        int epoch = Math.toIntExact(nextNumber(in));
        Copy kept = idle().remove(share);
        Copy copy = kept == null ? copy(share) : kept;
        Spool.Pass pass = copy.spool.read(OptionalLong.of(Spool.seedOf(seed, share.worker, epoch)), nextNumber(in));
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
