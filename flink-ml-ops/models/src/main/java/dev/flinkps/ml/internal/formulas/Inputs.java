package dev.flinkps.ml.internal.formulas;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.nets.Attention;
import dev.flinkps.ml.internal.nets.Pooling;
import dev.flinkps.table.ParameterTable;
import java.io.Serializable;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What a net takes of an example. Each field has one slot, as wide as the widest embedding, and a history has more.
 *
 * @param ranks by field, those that are not the usual one
 */
public record Inputs(
        Fields fields,
        int usualWidth,
        List<RecordFormat.Sharing> histories,
        Pooling pooling,
        Map<Integer, Integer> ranks)
        implements Serializable {
    public Inputs {
        for (RecordFormat.Sharing history : histories) {
            if (fields.placeOf(history.field()) < 0 || fields.placeOf(history.owner()) < 0) {
                throw new BadInputException("A history and its candidate must both be among the fields, but they are "
                        + history.field() + " and " + history.owner() + ".");
            }
        }
    }

    /** Those of the embeddings in each table of features. The usual one comes first. */
    public List<Integer> widths() {
        return Stream.concat(Stream.of(usualWidth), ranks.values().stream().sorted())
                .distinct()
                .toList();
    }

    public int width() {
        return Collections.max(widths());
    }

    int tableOf(int field) {
        return ranks.isEmpty() ? 0 : widths().indexOf(ranks.getOrDefault(field, usualWidth));
    }

    /** The first slot of the field with this place. With the number of fields, it is the number of slots. */
    int slotOf(int place) {
        return place
                + histories.stream()
                        .filter(history -> fields.placeOf(history.field()) < place)
                        .mapToInt(history -> pooling == Pooling.NONE ? history.length() - 1 : 1)
                        .sum();
    }

    public int slots() {
        return slotOf(fields.size());
    }

    /** The places of the histories among the fields. */
    BitSet placesOfHistories() {
        BitSet places = new BitSet();
        histories.forEach(history -> places.set(fields.placeOf(history.field())));
        return places;
    }

    List<ParameterTable> tensorsOf(RecordFormat.Sharing history) {
        return pooling == Pooling.NONE
                ? List.of()
                : Attention.tensors("history" + history.field() + ".", history.length(), width(), pooling);
    }

    public List<ParameterTable> tensors() {
        return histories.stream()
                .flatMap(history -> tensorsOf(history).stream())
                .toList();
    }
}
