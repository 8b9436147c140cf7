package dev.flinkps.internal.publish.gate;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.publish.Gate;
import dev.flinkps.publish.Judge;
import dev.flinkps.publish.ModelView;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.longs.LongSets;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Objects;

/** The rows that a judge has requested. Nothing else of a version reaches it, so the model may be far larger than its heap. */
public final class GateRows implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int BYTES_PER_KEY = 40;

    private final HashMap<String, LongOpenHashSet> keys = new HashMap<>();
    private long bytes;

    /** @throws BadInputException if they are past the limit */
    public GateRows(Judge judge) {
        judge.request((table, more) -> {
            LongOpenHashSet known = keys.computeIfAbsent(table.name(), unused -> new LongOpenHashSet());
            for (long key : more) {
                bytes += known.add(key) ? BYTES_PER_KEY + (long) Float.BYTES * table.width() : 0;
                if (bytes > Gate.MOST_ROW_BYTES) {
                    throw new BadInputException("The gate's data needs more than " + (Gate.MOST_ROW_BYTES >> 20)
                            + " MiB of the model's rows, which is the limit. Give it fewer examples.");
                }
            }
        });
    }

    private LongSet keysOf(String table) {
        return Objects.requireNonNullElse(keys.get(table), LongSets.EMPTY_SET);
    }

    public Chunk thin(Chunk chunk) {
        return chunk.keeping(keysOf(chunk.table())::contains);
    }

    /** A view that refuses all other rows, which would read as zero and give a plausible figure. */
    ModelView guard(ModelView thinned) {
        return new ModelView() {
            private void require(String table, long... read) {
                LongSet requested = keysOf(table);
                for (long key : read) {
                    if (!requested.contains(key)) {
                        throw new BadInputException(
                                "It reads key " + key + " of table " + table + ", which it has not requested.");
                    }
                }
            }

            @Override
            public float value(String table, long key, int column) {
                require(table, key);
                return thinned.value(table, key, column);
            }

            @Override
            public void read(String table, long[] wanted, int columns, float[] into) {
                require(table, wanted);
                thinned.read(table, wanted, columns, into);
            }

            @Override
            public boolean has(String table, long key) {
                require(table, key);
                return thinned.has(table, key);
            }
        };
    }
}
