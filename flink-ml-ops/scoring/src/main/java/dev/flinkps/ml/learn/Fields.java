package dev.flinkps.ml.learn;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.SparseExample;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import java.io.Serializable;
import java.util.List;

/** Some {@linkplain SparseExample#field fields}, each with its place among them. */
final class Fields implements Serializable {
    private static final long serialVersionUID = 1L;

    private final Int2IntOpenHashMap places = new Int2IntOpenHashMap(16, 0.25f);

    Fields(List<Integer> numbers) {
        places.defaultReturnValue(-1);
        for (int number : numbers) {
            if (places.put(number, places.size()) >= 0) {
                throw new BadInputException("Field " + number + " is given twice.");
            }
        }
    }

    int size() {
        return places.size();
    }

    /** -1 for a field that is not among them. */
    int placeOf(int field) {
        return places.get(field);
    }
}
