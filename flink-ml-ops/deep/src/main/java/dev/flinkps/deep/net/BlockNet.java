package dev.flinkps.deep.net;

import ai.djl.engine.EngineException;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.nn.Block;
import ai.djl.nn.Parameter;
import ai.djl.util.Pair;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.learn.DenseNet;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.StreamSupport;

/**
 * A DJL block over pulled embeddings, for {@code Learner.withNet}. It gets a batch of the shape (examples, fields, rank), and gives one number for each example, or one for each of the heads' margins. Its parameters become tensors on the servers: weights start as He's, a norm's scale at 1, and all others at 0.
 *
 * <p>To have others score the model, extend this class with a public one whose only constructor has no arguments.
 *
 * <p>Batch norm is refused, since its statistics are no gradients. Dropout draws from the engine's own generator, so a run with it is
 * still exactly once, but no longer repeats bit for bit.
 */
public class BlockNet implements DenseNet {
    private static final long serialVersionUID = 1L;

    /** Makes a new block each time, always of the same shape. */
    @FunctionalInterface
    public interface Factory extends Serializable {
        Block newBlock();
    }

    private final Factory factory;

    protected BlockNet(Factory factory) {
        this.factory = factory;
    }

    public static BlockNet of(Factory factory) {
        return new BlockNet(factory);
    }

    private Block initialized(NDManager manager, int fields, int rank) {
        Shape input = new Shape(1, fields, rank);
        try {
            Block block = factory.newBlock();
            block.initialize(manager, DataType.FLOAT32, input);
            Shape[] outputs = block.getOutputShapes(new Shape[] {input});
            if (outputs.length != 1 || (outputs[0].size() != 1 && outputs[0].dimension() != 2)) {
                throw new BadInputException(
                        "A block must give one number for an example of shape " + input + ", but this one gives "
                                + Arrays.toString(outputs)
                                + ". Flatten the embeddings first, and end with one unit, or with one for each of the heads' margins.");
            }
            return block;
        } catch (EngineException e) {
            throw new BadInputException(
                    "The block does not fit embeddings of shape " + input + ": " + e.getMessage(), e);
        }
    }

    @Override
    public List<ParameterTable> tensors(int fields, int rank) {
        try (NDManager manager = Torch.newManager(0)) {
            return StreamSupport.stream(
                            initialized(manager, fields, rank).getParameters().spliterator(), false)
                    .map(BlockNet::tensorOf)
                    .toList();
        }
    }

    @Override
    public int outputs(int fields, int rank) {
        try (NDManager manager = Torch.newManager(0)) {
            return (int) initialized(manager, fields, rank)
                    .getOutputShapes(new Shape[] {new Shape(1, fields, rank)})[0]
                    .size();
        }
    }

    private static ParameterTable tensorOf(Pair<String, Parameter> named) {
        Parameter parameter = named.getValue();
        if (!parameter.requiresGradient()) {
            throw new BadInputException("The block's parameter " + named.getKey()
                    + " is not learned by gradients. Use LayerNorm in place of BatchNorm.");
        }
        Shape shape = parameter.getArray().getShape();
        Initializer initializer =
                switch (parameter.getType()) {
                    case WEIGHT -> Initializer.he(Math.toIntExact(shape.size() / shape.get(0)));
                    case GAMMA -> Initializer.constant(1);
                    default -> Initializer.constant(0);
                };
        return ParameterTable.dense(
                        "net." + named.getKey(),
                        Arrays.stream(shape.getShape())
                                .mapToInt(Math::toIntExact)
                                .toArray())
                .initializedBy(initializer);
    }

    @Override
    public Pass open(int fields, int rank) {
        NDManager manager = Torch.newManager(0);
        try {
            return new BlockPass(manager, initialized(manager, fields, rank), fields, rank);
        } catch (RuntimeException e) {
            manager.close();
            throw e;
        }
    }
}
