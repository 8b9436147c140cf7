package dev.flinkps.ml.internal.design;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.formulas.Fields;
import dev.flinkps.ml.internal.formulas.HeadOutput;
import dev.flinkps.ml.internal.formulas.Inputs;
import dev.flinkps.ml.internal.formulas.Outputs;
import dev.flinkps.ml.internal.nets.CellPass;
import dev.flinkps.ml.internal.nets.CrossNet;
import dev.flinkps.ml.internal.nets.Experts;
import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.ml.internal.nets.Perceptron;
import dev.flinkps.ml.internal.nets.Pooling;
import dev.flinkps.ml.internal.nets.Stack;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The shape of a model with embeddings, which scoring must know too.
 *
 * @param fields those of the net's input, or of the user's tower
 * @param sharing the histories, and the other fields that have another's embeddings
 * @param ranks by field, those that are not the usual one
 * @param experts 0 for a body that all heads share
 * @param own a net in place of the built-in one
 * @param growth for each earlier shape, oldest first: how many fields and how many heads it had
 */
public record Architecture(
        List<Integer> fields,
        List<Integer> itemFields,
        List<Integer> hidden,
        int crossLayers,
        List<RecordFormat.Sharing> sharing,
        Pooling pooling,
        Map<Integer, Integer> ranks,
        int experts,
        Outputs outputs,
        @Nullable Net own,
        List<Integer> growth)
        implements Serializable {
    private static final int MOST_LAYERS = 8;
    private static final int WIDEST_EMBEDDING = 4096;
    private static final int WIDEST_INPUT = 1 << 18;
    private static final int MOST_WEIGHTS = 1 << 24;

    /** A worker has two batches under way, each with values and pushes, and holds the net, its gradient and messages. */
    private static final int COPIES_IN_WORKER = 10;

    /** The values, Adam's moments, a copy of all three for the best epoch, and a checkpoint's bytes. */
    private static final int COPIES_IN_SERVERS = 12;

    public Architecture {
        if (fields.isEmpty() || itemFields.isEmpty()) {
            throw new BadInputException("A model with fields needs at least one.");
        }
        if (hidden.isEmpty() || hidden.size() > MOST_LAYERS || hidden.stream().anyMatch(size -> size < 1)) {
            throw new BadInputException("A net has 1 to " + MOST_LAYERS
                    + " hidden layers of at least 1 unit each, but these are " + hidden + ".");
        }
        if (crossLayers < 1 || crossLayers > MOST_LAYERS) {
            throw new BadInputException(
                    "The cross layers must be from 1 to " + MOST_LAYERS + ", but are " + crossLayers + ".");
        }
    }

    /** The shapes that it has had, oldest first, and then itself. */
    List<Architecture> stages() {
        return Stream.concat(
                        IntStream.range(0, growth.size() / 2)
                                .mapToObj(at -> upTo(growth.get(2 * at), growth.get(2 * at + 1))),
                        Stream.of(this))
                .toList();
    }

    private Architecture upTo(int count, int heads) {
        if (own != null || count > fields.size() || heads > outputs.heads().size()) {
            throw new BadInputException(
                    "Only the built-in models can have grown, and only from fewer fields and heads than they have now.");
        }
        List<Integer> first = fields.subList(0, count);
        return new Architecture(
                first,
                itemFields,
                hidden,
                crossLayers,
                sharing.stream()
                        .filter(shared -> first.contains(shared.field()))
                        .toList(),
                pooling,
                ranks,
                experts,
                outputs.upTo(heads),
                own,
                List.of());
    }

    /** A field that shares embeddings has the rank of its owner. */
    Inputs inputs(Body body, int rank) {
        Map<Integer, Integer> all = new TreeMap<>(ranks);
        sharing.forEach(shared -> all.compute(shared.field(), (field, unused) -> ranks.get(shared.owner())));
        return new Inputs(
                new Fields(fields),
                !body.has(Body.Trait.FACTORS)
                        ? 0
                        : body.has(Body.Trait.FACTORS_PER_FIELD) ? fields.size() * rank : rank,
                sharing.stream()
                        .filter(shared -> shared.length() > 0 && body.has(Body.Trait.HIDDEN_LAYERS))
                        .toList(),
                pooling,
                all);
    }

    Stack stack() {
        return experts == 0
                ? new Perceptron("", hidden, outputs.margins())
                : new Experts(
                        experts,
                        hidden,
                        outputs.heads().stream().map(HeadOutput::margins).toList());
    }

    /** Null for a model that has none. */
    @Nullable
    public Net net(Body body) {
        return own != null && body.has(Body.Trait.HIDDEN_LAYERS) ? own : body.net(this);
    }

    private double netWeights(Body body, int rank) {
        Net net = net(body);
        Inputs layout = inputs(body, rank);
        int inputs = layout.slots() * layout.width();
        if (net instanceof Stack stack) {
            return stack.weights(inputs);
        }
        if (net instanceof CrossNet cross) {
            return cross.weights(inputs);
        }
        return net == null
                ? 0
                : net.tensors(layout.slots(), layout.width()).stream()
                        .mapToDouble(tensor -> (double) tensor.rows().orElse(0) * tensor.width())
                        .sum();
    }

    /** Refuses sizes past the limits, with the memory that they would need. */
    void check(Body body, int rank) {
        Inputs layout = inputs(body, rank);
        long width = layout.width();
        int slots = layout.slots();
        if (body.has(Body.Trait.FACTORS_PER_FIELD) && fields.size() < 2) {
            throw new BadInputException(
                    "A field-aware factorization machine needs at least two fields, such as columns, and has one.");
        }
        if (width > WIDEST_EMBEDDING) {
            throw new BadInputException("With " + fields.size() + " fields of rank " + rank + ", an embedding has "
                    + width + " values, past the limit of " + WIDEST_EMBEDDING + ". A million ids would need "
                    + bytes(1e6 * Float.BYTES * width) + ". Use fewer fields or a lower rank.");
        }
        if (net(body) != null && width * slots > WIDEST_INPUT) {
            throw new BadInputException(
                    "With " + slots + " fields of rank " + rank + ", an example has " + width * slots
                            + " values, past the limit of " + WIDEST_INPUT + ". A thousand examples would need "
                            + bytes(4e3 * width * slots)
                            + ". Use fewer fields or a lower rank.");
        }
        double weights = netWeights(body, rank);
        if (weights > MOST_WEIGHTS) {
            throw new BadInputException(String.format(
                    Locale.ROOT,
                    "The net has %,.0f weights, past the limit of %,d. Each worker would need %s for it. Use smaller hidden layers, fewer fields or a lower rank.",
                    weights,
                    MOST_WEIGHTS,
                    bytes(weights * Float.BYTES * COPIES_IN_WORKER)));
        }
    }

    /** About how much heap so many workers and their servers need together, beside the row caches. The batch is one worker's. */
    public long heapBytes(Body body, int rank, int workers, long featuresInBatch) {
        check(body, rank);
        double weights = netWeights(body, rank);
        double width = inputs(body, rank).width();
        double layers = body.has(Body.Trait.HIDDEN_LAYERS)
                ? hidden.stream().mapToDouble(size -> size).sum() * Math.max(1, experts)
                : 0;
        double inputs = net(body) == null
                ? 0
                : inputs(body, rank).slots() * width * (body.has(Body.Trait.CROSS_LAYERS) ? 2 * crossLayers + 1 : 1);
        double ofWorker = COPIES_IN_WORKER * (weights + featuresInBatch * width / 2)
                + 4 * CellPass.USUAL_ROWS * (inputs + layers);
        return (long) (Float.BYTES * (workers * ofWorker + COPIES_IN_SERVERS * weights));
    }

    private static String bytes(double count) {
        return count < 1e9
                ? String.format(Locale.ROOT, "%,.0f MB", count / 1e6)
                : String.format(Locale.ROOT, "%,.1f GB", count / 1e9);
    }
}
