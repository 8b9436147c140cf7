package dev.flinkps.ml.graph;

import dev.flinkps.kv.KVStore;
import dev.flinkps.ml.data.NodePairs;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Partitioner;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import it.unimi.dsi.fastutil.longs.Long2LongLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.util.Arrays;
import java.util.SplittableRandom;

/** A graph in two tables, with a row for each node and for each end of an edge, so that no degree is too high. */
final class Adjacency {
    /** A float holds 24 bits exactly, so a 64-bit number takes three. */
    private static final int DIGITS = 3;

    private static final int BITS_PER_DIGIT = 22;
    private static final int ROWS_PER_INIT = 10_000;

    static final ParameterTable DEGREES = ParameterTable.sparse("degrees", DIGITS);
    static final ParameterTable NEIGHBOURS = ParameterTable.sparse("neighbours", DIGITS);

    private Adjacency() {}

    /** Stores the neighbours of this worker's share of the nodes, and returns those nodes. */
    static long[] load(KVStore<?> store, NodePairs edges) throws IOException {
        Long2LongLinkedOpenHashMap degrees = new Long2LongLinkedOpenHashMap();
        Writer neighbours = new Writer(store, NEIGHBOURS);
        edges.forEachEdge(
                (from, to) -> {
                    long[] ends = {NodePairs.keyOf(from), NodePairs.keyOf(to)};
                    for (int end = 0; end < 2; end++) {
                        if (Partitioner.hash().shard(ends[end], store.numWorkers()) == store.rank()) {
                            neighbours.add(keyOf(ends[end], degrees.addTo(ends[end], 1)), ends[1 - end]);
                        }
                    }
                },
                warning -> {});
        neighbours.flush();
        Writer counts = new Writer(store, DEGREES);
        degrees.forEach(counts::add);
        counts.flush();
        return degrees.keySet().toLongArray();
    }

    private static long keyOf(long node, long neighbour) {
        return HashCommon.murmurHash3(node) + neighbour;
    }

    /** A random neighbour of each node. */
    static long[] step(KVStore<?> store, long[] nodes, SplittableRandom random) {
        long[] degrees = read(store, DEGREES, nodes);
        long[] chosen = new long[nodes.length];
        Arrays.setAll(chosen, i -> keyOf(nodes[i], random.nextLong(degrees[i])));
        return read(store, NEIGHBOURS, chosen);
    }

    private static long[] read(KVStore<?> store, ParameterTable table, long[] keys) {
        float[] digits = store.pull(table.keys(keys));
        long[] numbers = new long[keys.length];
        for (int i = 0; i < digits.length; i++) {
            numbers[i / DIGITS] |= (long) digits[i] << (i % DIGITS * BITS_PER_DIGIT);
        }
        return numbers;
    }

    private record Writer(KVStore<?> store, ParameterTable table, LongArrayList keys, FloatArrayList digits) {
        Writer(KVStore<?> store, ParameterTable table) {
            this(store, table, new LongArrayList(), new FloatArrayList());
        }

        void add(long key, long number) {
            keys.add(key);
            for (int digit = 0; digit < DIGITS; digit++) {
                digits.add((float) ((number >>> (digit * BITS_PER_DIGIT)) & ((1 << BITS_PER_DIGIT) - 1)));
            }
            if (keys.size() == ROWS_PER_INIT) {
                flush();
            }
        }

        void flush() {
            store.init(table.keys(keys.toLongArray()), digits.toFloatArray());
            keys.clear();
            digits.clear();
        }
    }
}
