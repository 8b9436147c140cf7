package dev.flinkps.ml.internal.formulas;

import dev.flinkps.data.BadInputException;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.io.Serializable;
import java.util.List;

/** Some fields of examples, each with its place among them. */
public final class Fields implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Int2IntOpenHashMap places = new Int2IntOpenHashMap(16, 0.25f);

    public Fields(List<Integer> numbers) {
        places.defaultReturnValue(-1);
        for (int number : numbers) {
            if (places.put(number, places.size()) >= 0) {
                throw new BadInputException("Field " + number + " is given twice.");
            }
        }
    }

    public int size() {
        return places.size();
    }

    /** -1 for a field that is not among them. */
    int placeOf(int field) {
        return places.get(field);
    }

    /** What the sum of a cell's embeddings is multiplied by. The names of a list have the value 1/√n each, so this makes their mean. */
    static float share(int features) {
        return features <= 1 ? 1 : (float) (1 / Math.sqrt(features));
    }
}
