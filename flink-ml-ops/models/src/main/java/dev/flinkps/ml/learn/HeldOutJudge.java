package dev.flinkps.ml.learn;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.metric.Metrics;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.publish.Gate;
import dev.flinkps.publish.Judge;
import dev.flinkps.publish.ModelView;
import dev.flinkps.worker.Request;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * Judges versions on labelled examples that training does not learn, for a {@link Gate}. Weights do not count, as in an
 * {@link Evaluation}. With several heads, each has its figures under {@link Learner#metricOf}, and the loss is the product of theirs. A tolerance thus holds for each
 * head's own loss, whatever its unit. The examples are read once, and travel with the job.
 */
public final class HeldOutJudge implements Judge {
    private static final long serialVersionUID = 1L;

    /** The figure that holds the mean prediction. Softmax regression has none, since it predicts classes. */
    public static final String MEAN_SCORE = "mean_score";
    /** The most that the examples may take, at about 16 bytes for each feature. */
    public static final int MOST_BYTES = 128 << 20;

    private final Predictor predictor;
    /** The examples in small compressed batches, of which only one is unpacked at a time. */
    private final ArrayList<byte[]> batches;

    private final String fingerprint;

    private HeldOutJudge(Predictor predictor, List<byte[]> batches, String fingerprint) {
        this.predictor = predictor;
        this.batches = new ArrayList<>(batches);
        this.fingerprint = fingerprint;
    }

    /**
     * Reads all of the data.
     *
     * @throws BadInputException if there is no example, one has no label, or they are past {@link #MOST_BYTES}
     */
    public static HeldOutJudge of(Predictor predictor, Dataset<SparseExample> data) throws IOException {
        if (predictor.kind().retrieves()) {
            throw new BadInputException(
                    "Two towers have no loss for a single example, so a gate cannot judge them on data.");
        }
        Packer packer = new Packer();
        for (byte[] position : data.share(0, 1, 0)) {
            try (Dataset.Reader<SparseExample> reader = data.open(position, (name, sum, count) -> {})) {
                for (SparseExample example = reader.next(); example != null; example = reader.next()) {
                    packer.add(example);
                }
            }
        }
        packer.flush();
        if (packer.examples == 0) {
            throw new BadInputException("The gate's data holds no examples.");
        }
        String loss = predictor.hasSeveralHeads()
                ? "losses of " + predictor.heads()
                : predictor.kind().head().lossName();
        return new HeldOutJudge(
                predictor,
                packer.batches,
                loss + " of " + packer.examples + " examples " + Long.toHexString(packer.content.getValue()));
    }

    /** Counts, sums up and compresses examples. */
    private static final class Packer {
        final List<byte[]> batches = new ArrayList<>();
        /** Leaves the values out, since each new run scales its numbers a little differently. */
        final CRC32C content = new CRC32C();

        private final ByteArrayOutputStream open = new ByteArrayOutputStream();
        long examples;
        private long bytes;

        void add(SparseExample example) throws IOException {
            examples++;
            if (!example.hasLabel()) {
                throw new BadInputException("Example " + examples + " of the gate's data has no label.");
            }
            ByteBuffer summed =
                    ByteBuffer.allocate(Float.BYTES * Math.max(1, example.heads()) + Long.BYTES * example.size());
            IntStream.range(0, Math.max(1, example.heads())).forEach(head -> summed.putFloat(example.label(head)));
            IntStream.range(0, example.size()).forEach(feature -> summed.putLong(example.key(feature)));
            content.update(summed.array());
            SparseExample.CODEC.write(example, new DataOutputStream(open));
            if (bytes + open.size() > MOST_BYTES) {
                throw new BadInputException("The gate's data is past its limit of " + (MOST_BYTES >> 20)
                        + " MiB in memory. Its first " + (examples - 1) + " examples would fit.");
            }
            if (examples % Predictor.BATCH_SIZE == 0) {
                flush();
            }
        }

        void flush() throws IOException {
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            Deflater deflater = new Deflater(Deflater.BEST_SPEED);
            try (DeflaterOutputStream out = new DeflaterOutputStream(packed, deflater)) {
                open.writeTo(out);
            } finally {
                deflater.end();
            }
            if (open.size() > 0) {
                batches.add(packed.toByteArray());
            }
            bytes += open.size();
            open.reset();
        }
    }

    private static List<SparseExample> unpack(byte[] batch) {
        try (InflaterInputStream packed = new InflaterInputStream(new ByteArrayInputStream(batch))) {
            DataInputStream in = new DataInputStream(new ByteArrayInputStream(packed.readAllBytes()));
            List<SparseExample> examples = new ArrayList<>();
            while (in.available() > 0) {
                examples.add(SparseExample.CODEC.read(in, SparseExample.CODEC.version()));
            }
            return examples;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void request(Request request) {
        batches.forEach(batch -> predictor.request(unpack(batch), request));
    }

    @Override
    public Map<String, Double> measure(ModelView version) {
        List<Predictor> heads = predictor.byHead();
        Metrics sums = Metrics.NONE;
        for (byte[] batch : batches) {
            ScoredBatch scored = predictor.judge(unpack(batch), version);
            for (Predictor head : heads) {
                sums = sums.plus(
                        sumsOf(head, heads.size() > 1 ? scored.head(head.heads().get(0)) : scored));
            }
        }
        Map<String, Double> figures = new TreeMap<>();
        for (String name : sums.names()) {
            figures.put(name, sums.mean(name));
        }
        if (heads.size() > 1) {
            figures.put(
                    LOSS,
                    heads.stream()
                            .mapToDouble(head -> figures.getOrDefault(nameOf(head, LOSS), 1.0))
                            .reduce(1, (a, b) -> a * b));
        }
        return figures;
    }

    private String nameOf(Predictor head, String figure) {
        return predictor.hasSeveralHeads() ? Learner.metricOf(head.heads().get(0), figure) : figure;
    }

    private Metrics sumsOf(Predictor head, ScoredBatch scored) {
        int[] labelled = IntStream.range(0, scored.size())
                .filter(at -> !Float.isNaN(scored.label(at)))
                .toArray();
        if (labelled.length == 0) {
            return Metrics.NONE;
        }
        Metrics loss = Metrics.NONE.plus(
                nameOf(head, LOSS),
                Arrays.stream(labelled).mapToDouble(scored::loss).sum(),
                labelled.length);
        return head.kind().hasManyClasses()
                ? loss
                : loss.plus(
                        nameOf(head, MEAN_SCORE),
                        Arrays.stream(labelled).mapToDouble(scored::prediction).sum(),
                        labelled.length);
    }

    @Override
    public String fingerprint() {
        return fingerprint;
    }
}
