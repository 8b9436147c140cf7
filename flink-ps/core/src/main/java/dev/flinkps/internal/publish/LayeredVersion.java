package dev.flinkps.internal.publish;

import dev.flinkps.internal.store.RowVisitor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A version as a full snapshot under layers of changes, newest first. Versions share layers, so a small change costs little. */
public record LayeredVersion(Commit commit, List<Layer> layers, long bytesReceived) {
    /** A layer is merged into the next unless that is this much larger, which keeps the layers few. */
    private static final int GROWTH = 4;

    LayeredVersion then(Commit next, Layer changes, long received) {
        List<Layer> all = new ArrayList<>(layers);
        all.add(0, changes);
        while (all.size() > 1 && all.get(0).bytes() * GROWTH >= all.get(1).bytes()) {
            Layer merged = new Layer();
            ChunkWriter writer = new ChunkWriter(next.id(), 0, merged::add);
            boolean base = all.size() == 2;
            forEachRow(
                    all.subList(0, 2),
                    chunk -> base && chunk.width() == 0 ? null : writer.rows(chunk.table(), chunk.width()));
            writer.finish();
            all.remove(0);
            all.set(0, merged);
        }
        return new LayeredVersion(next, all, received);
    }

    /** Visits the rows that no newer layer overrides, of the chunks that have a visitor. */
    private static void forEachRow(List<Layer> newestFirst, Function<Chunk, @Nullable RowVisitor> visitorOf) {
        for (int depth = 0; depth < newestFirst.size(); depth++) {
            List<Layer> newer = newestFirst.subList(0, depth);
            for (Chunk chunk : newestFirst.get(depth).chunks()) {
                RowVisitor visitor = visitorOf.apply(chunk);
                String table = chunk.table();
                if (visitor != null) {
                    chunk.forEachRow((key, values) -> {
                        if (newer.stream().allMatch(layer -> layer.find(table, key) == Layer.ABSENT)) {
                            visitor.visit(key, values);
                        }
                    });
                }
            }
        }
    }

    public void forEachRow(String table, RowVisitor visitor) {
        forEachRow(layers, chunk -> chunk.width() > 0 && chunk.table().equals(table) ? visitor : null);
    }

    public float value(String table, long key, int column) {
        for (Layer layer : layers) {
            long found = layer.find(table, key);
            if (found != Layer.ABSENT) {
                return layer.value(found, column);
            }
        }
        return 0;
    }

    public boolean has(String table, long key) {
        for (Layer layer : layers) {
            long found = layer.find(table, key);
            if (found != Layer.ABSENT) {
                return !layer.isEvicted(found);
            }
        }
        return false;
    }

    public void read(String table, long[] keys, int columns, float[] into) {
        Arrays.fill(into, 0, keys.length * columns, 0);
        for (int i = 0; i < keys.length; i++) {
            for (Layer layer : layers) {
                long found = layer.find(table, keys[i]);
                if (found != Layer.ABSENT) {
                    layer.read(found, columns, into, i * columns);
                    break;
                }
            }
        }
    }

    public Optional<float[]> row(String table, long key) {
        for (Layer layer : layers) {
            long found = layer.find(table, key);
            if (found != Layer.ABSENT) {
                return layer.isEvicted(found) ? Optional.empty() : Optional.of(layer.values(found));
            }
        }
        return Optional.empty();
    }

    public List<String> tables() {
        return layers.stream()
                .flatMap(layer -> layer.tables().stream())
                .distinct()
                .sorted()
                .toList();
    }

    public long number() {
        return commit.number();
    }

    @Override
    public String toString() {
        return "version " + number();
    }
}
