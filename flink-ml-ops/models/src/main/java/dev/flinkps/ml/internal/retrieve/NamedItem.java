package dev.flinkps.ml.internal.retrieve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.formulas.Towers;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.SettingGroup;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.ml.spec.ValueType;
import dev.flinkps.publish.LookupTable;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An item that a model has met, as a row of the lookup table beside it.
 *
 * @param key that of its id
 * @param features those of its further columns. A factorization has none
 */
public record NamedItem(long key, String name, FlatRow features) {
    /** The name of the lookup table beside published versions. */
    public static final String PUBLISHED = "items";

    /** Names the folder in which a saved model has that table. */
    public static final Setting<String> ITEMS_ID =
            new SettingGroup().add("items-id", ValueType.text("ID"), "", Setting.Trait.SETTLED);

    private static final int VERSION = 1;

    /** Its row must fit a record of a topic. */
    private static final int MOST_FEATURES = 40_000;

    private static final int FEATURE_BYTES = Long.BYTES + Float.BYTES + Integer.BYTES;
    private static final FlatRow NO_FEATURES = new FlatRow(new long[0], new float[0], new int[0]);

    /** Finds the item in each example of a model's format. */
    public static final class Finder implements Serializable {
        private static final long serialVersionUID = 1L;

        /** -1 for ratings. */
        private final int idField;

        private final BitSet further = new BitSet();

        public Finder(RecordFormat format) {
            List<Integer> fields = format.isTable() ? format.itemFields() : List.of(-1);
            idField = fields.get(0);
            fields.stream()
                    .skip(1)
                    .filter(field -> !format.derivedFields().test(field))
                    .forEach(further::set);
        }

        /** Null if the example has none. */
        public @Nullable NamedItem itemIn(SparseExample example) {
            for (int i = 0; i < example.size(); i++) {
                if (idField < 0 ? i == Towers.ITEM : example.field(i) == idField) {
                    FlatRow features =
                            further.isEmpty() ? NO_FEATURES : example.flat().only(further::get);
                    return new NamedItem(
                            example.key(i),
                            Ratings.itemOf(example),
                            features.keys().length > MOST_FEATURES ? NO_FEATURES : features);
                }
            }
            return null;
        }
    }

    /** The name of the lookup table beside a saved model with this spec. */
    public static String savedAs(Spec model) {
        return PUBLISHED + "-" + model.get(ITEMS_ID);
    }

    /** The name of the lookup table beside a version or a saved model. Empty if it has none, as one from a Learner has not. */
    public static Optional<String> tableOf(Spec model, ModelView values) {
        return model.find(ITEMS_ID).map(id -> values instanceof ModelVersion ? PUBLISHED : savedAs(model));
    }

    public byte[] encode() {
        byte[] text = name.getBytes(UTF_8);
        ByteBuffer row = ByteBuffer.allocate(1 + Integer.BYTES + text.length + features.keys().length * FEATURE_BYTES);
        row.put((byte) VERSION).putInt(text.length).put(text);
        for (int i = 0; i < features.keys().length; i++) {
            row.putLong(features.keys()[i]).putFloat(features.values()[i]).putInt(features.field(i));
        }
        return row.array();
    }

    /** Empty if the table lacks the key. */
    public static Optional<NamedItem> in(LookupTable table, long key) {
        byte[] stored = table.row(key);
        if (stored == null || stored.length == 0) {
            return Optional.empty();
        }
        ByteBuffer row = ByteBuffer.wrap(stored);
        Require.that(row.get() == VERSION, "The model's items are from a later release. Upgrade flink-ps.");
        byte[] text = new byte[row.getInt()];
        int count = row.get(text).remaining() / FEATURE_BYTES;
        FlatRow features = count == 0 ? NO_FEATURES : new FlatRow(new long[count], new float[count], new int[count]);
        for (int i = 0; i < count; i++) {
            features.keys()[i] = row.getLong();
            features.values()[i] = row.getFloat();
            features.fields()[i] = row.getInt();
        }
        return Optional.of(new NamedItem(key, new String(text, UTF_8), features));
    }

    /** Visits each item at least once, in no particular order. */
    public static void forEachIn(LookupTable table, Consumer<NamedItem> action) {
        LongArrayList keys = new LongArrayList();
        table.forEachKey(keys::add);
        keys.forEach(key -> in(table, key).ifPresent(action));
    }

    /** The example, with this item's features in the columns that it lacks. */
    public SparseExample addTo(SparseExample example) {
        return features.keys().length == 0
                ? example
                : Towers.exampleOf(example.flat().over(features)).withId(example.id());
    }
}
