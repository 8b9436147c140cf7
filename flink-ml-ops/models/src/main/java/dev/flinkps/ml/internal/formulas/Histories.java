package dev.flinkps.ml.internal.formulas;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.batch.Chunk;
import dev.flinkps.ml.internal.nets.Attention;
import dev.flinkps.ml.internal.nets.CellPass;
import dev.flinkps.ml.internal.nets.Pooling;
import dev.flinkps.ml.internal.nets.RowInputs;
import dev.flinkps.ml.internal.updates.Damped;
import dev.flinkps.ml.internal.vectors.Vectors;
import dev.flinkps.worker.Rows;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the elements of a chunk's histories, puts them into the net's inputs, and pushes their gradients. An element has no part in the weights or
 * the pairs, since its row's weight is that of the same item as a candidate.
 */
final class Histories implements RowInputs {
    /** So many values of elements stay near the CPU. */
    private static final int VALUES_IN_CHUNK = 1 << 18;

    /** With fewer rows, the loops over them are too short to pay. */
    private static final int FEWEST_TO_SHARE = 16;

    /** Hears what one of a batch's features adds to one value of the net's input. */
    interface TermVisitor {
        void visit(int feature, int input, float term);
    }

    private final EmbeddingFormula formula;
    private final Inputs shape;
    private final int width;
    private final int weights;
    private final List<History> all = new ArrayList<>();
    private final float[] read;
    private final float[] pushed;
    private @Nullable Rows table;
    private List<float[]> byTensors = List.of();

    /** By row: the products of the pooled histories with their candidates, which add to the margins as pairs do, and the loss's slope by them. */
    float[] matches = {};

    float[] slopes = {};

    /** By row, how many elements it has beyond one for each history. */
    int[] surplus = {};

    private final class History {
        final RecordFormat.Sharing shared;
        final int place;
        final int at;
        final int candidateAt;
        final int firstTensor;
        final @Nullable Attention attention;
        boolean isShared;
        int[] starts = {};
        int[] features = {};
        float[][] embeddings = {};
        float[][] gradients = {};

        History(RecordFormat.Sharing shared, int firstTensor) {
            this.shared = shared;
            this.firstTensor = firstTensor;
            place = shape.fields().placeOf(shared.field());
            at = width * shape.slotOf(place);
            candidateAt = width * shape.slotOf(shape.fields().placeOf(shared.owner()));
            attention = shape.pooling() == Pooling.NONE ? null : new Attention(width, shape.pooling());
        }

        Attention.Elements elements(Chunk chunk) {
            return new Attention.Elements(chunk.rows(), starts, embeddings, isShared);
        }

        /** Where an element lies in the net's input, without pooling. */
        int inputOf(int row, int element) {
            return at + width * (shared.length() - (starts[row + 1] - element));
        }
    }

    Histories(EmbeddingFormula formula) {
        this.formula = formula;
        shape = formula.inputs();
        width = shape.width();
        weights = formula.outputs().margins();
        read = new float[weights + width];
        pushed = new float[read.length + (formula.damped() ? (weights + 1) * Damped.STATISTICS : 0)];
        int tensor = 0;
        for (RecordFormat.Sharing history : shape.histories()) {
            all.add(new History(history, tensor));
            tensor += shape.tensorsOf(history).size();
        }
    }

    /** Starts a batch, with the rows of its features. The lists start with the histories' tensors, and with the gradients by those. */
    void load(Rows features, List<float[]> tensors, List<float[]> gradients) {
        table = features;
        byTensors = gradients;
        for (History history : all) {
            if (history.attention != null) {
                history.attention.load(tensors.subList(history.firstTensor, tensors.size()));
            }
        }
    }

    @Override
    public int slots() {
        return shape.slots();
    }

    @Override
    public int slotOf(int input) {
        return shape.slotOf(input);
    }

    @Override
    public int rows() {
        int longest =
                all.stream().mapToInt(history -> history.shared.length()).max().orElse(1);
        return Math.max(1, Math.min(CellPass.USUAL_ROWS, VALUES_IN_CHUNK / (longest * width)));
    }

    @Override
    public void fill(Chunk chunk, float[][] inputs, boolean learns) {
        matches = new float[chunk.rows()];
        slopes = new float[chunk.rows()];
        surplus = new int[chunk.rows()];
        for (History history : all) {
            gather(chunk, history, learns);
            if (history.attention != null) {
                history.attention.forward(history.elements(chunk), inputs, history.candidateAt, history.at, learns);
            }
            for (int row = 0; row < chunk.rows(); row++) {
                for (int c = 0; history.attention != null && c < width; c++) {
                    matches[row] += inputs[row][history.at + width + c];
                }
                for (int element = history.starts[row];
                        history.attention == null && element < history.starts[row + 1];
                        element++) {
                    System.arraycopy(history.embeddings[element], 0, inputs[row], history.inputOf(row, element), width);
                }
            }
        }
    }

    private void gather(Chunk chunk, History history, boolean learns) {
        history.starts = IntArrays.grow(history.starts, chunk.rows() + 1);
        int count = 0;
        for (int row = 0; row < chunk.rows(); row++) {
            for (int place = chunk.rowStart(row); place < chunk.rowStart(row + 1); place++) {
                int cell = chunk.cellAt(place);
                if (chunk.inputOf(cell) == history.place) {
                    surplus[row] += chunk.end(cell) - chunk.start(cell) - 1;
                    history.features = IntArrays.grow(history.features, count + history.shared.length());
                    for (int feature = Math.max(chunk.start(cell), chunk.end(cell) - history.shared.length());
                            feature < chunk.end(cell);
                            feature++) {
                        history.features[count++] = feature;
                    }
                }
            }
            history.starts[row + 1] = count;
        }
        history.isShared = !learns
                && history.attention != null
                && chunk.rows() >= FEWEST_TO_SHARE
                && chunk.inputStart(history.place + 1) - chunk.inputStart(history.place) == 1
                && count == chunk.rows() * history.starts[1];
        count = history.isShared ? history.starts[1] : count;
        history.embeddings = Vectors.atLeast(history.embeddings, count, width);
        for (int element = 0; element < count; element++) {
            requireNonNull(table).read(history.features[element], read);
            System.arraycopy(read, weights, history.embeddings[element], 0, width);
        }
    }

    /** Adds the slope by a row's {@link #matches} to the gradient by its inputs. */
    void addSlope(float slope, float[] byInput) {
        for (History history : all) {
            for (int c = 0; history.attention != null && c < width; c++) {
                byInput[history.at + width + c] += slope;
            }
        }
    }

    @Override
    public void takeBack(Chunk chunk, float[][] inputs, float[][] byInputs, float[][] factors) {
        for (int row = 0; row < chunk.rows(); row++) {
            addSlope(slopes[row], byInputs[row]);
        }
        for (History history : all) {
            history.gradients = Vectors.atLeast(history.gradients, history.starts[chunk.rows()], width);
            if (history.attention != null) {
                history.attention.backward(
                        history.elements(chunk),
                        inputs,
                        history.candidateAt,
                        history.at,
                        byInputs,
                        history.gradients,
                        byTensors.subList(history.firstTensor, byTensors.size()));
            }
            for (int row = 0; row < chunk.rows(); row++) {
                float weight = chunk.batch().weight(chunk.firstRow() + row);
                // The whole history is penalized as much as one name is.
                float penalty =
                        (float) (weight * formula.l2() / Math.max(1, history.starts[row + 1] - history.starts[row]));
                for (int element = history.starts[row]; weight > 0 && element < history.starts[row + 1]; element++) {
                    if (history.attention == null) {
                        System.arraycopy(
                                byInputs[row], history.inputOf(row, element), history.gradients[element], 0, width);
                    }
                    push(history, element, penalty, factors[0][row], factors[1][row]);
                }
            }
        }
    }

    /** The statistics are those that {@link CellFactors} pushes. */
    private void push(History history, int element, float penalty, float perWeight, float perSquare) {
        float[] gradient = history.gradients[element];
        float squares = Vectors.squares(gradient, 0, width) / width;
        Vectors.add(gradient, penalty, history.embeddings[element]);
        System.arraycopy(gradient, 0, pushed, weights, width);
        if (formula.damped()) {
            pushed[pushed.length - 2] = perWeight * Math.max(squares, Vectors.squares(gradient, 0, width) / width);
            pushed[pushed.length - 1] = perSquare * squares + 2 * penalty;
        }
        requireNonNull(table).push(history.features[element], pushed);
    }

    /** For the first row that was filled in. An element gets all of its product with the candidate. */
    void forEachTerm(float[] input, TermVisitor visitor) {
        for (History history : all) {
            for (int element = 0; element < history.starts[1]; element++) {
                int feature = history.features[element];
                for (int c = 0; c < width; c++) {
                    float value = history.embeddings[element][c];
                    if (history.attention == null) {
                        visitor.visit(feature, history.inputOf(0, element) + c, value);
                    } else {
                        float term = history.attention.weightOf(element) * value;
                        visitor.visit(feature, history.at + c, term);
                        visitor.visit(feature, history.at + width + c, term * input[history.candidateAt + c]);
                    }
                }
            }
        }
    }
}
