package dev.flinkps.ml.graph;

import dev.flinkps.data.BadInputException;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.kv.KVStore;
import dev.flinkps.ml.data.NodePairs;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Slice;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import it.unimi.dsi.fastutil.longs.Long2IntLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/**
 * Node embeddings from random walks on an undirected graph, by skip-gram with negative sampling. The graph and the
 * embeddings are both in tables: a round pulls twice for each hop of its walks, and then the rows of the nodes that they met. A worker holds only the degrees of its share of the nodes. Immutable: each setting returns a new one.
 */
public final class DeepWalk implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The table with a row for each node, under the key of {@link NodePairs#keyOf}. */
    public static final String EMBEDDINGS = "embeddings";

    /** The metric that holds the loss of each pair of related nodes. */
    public static final String LOSS = "loss";

    private static final int WALKS_PER_ROUND = 64;
    private static final double RATE = 0.1;

    private final NodePairs edges;
    private final int dimensions;

    // Set only on a fresh copy, before anyone else sees it.
    private int walksPerNode = 10;
    private int walkLength = 40;
    private int window = 10;
    private long seed;

    private DeepWalk(NodePairs edges, int dimensions) {
        this.edges = edges;
        this.dimensions = dimensions;
    }

    /** With 10 walks of 40 nodes from each node, a window of 10 and seed 0. */
    public static DeepWalk of(NodePairs edges, int dimensions) {
        return new DeepWalk(edges, atLeast(1, "number of dimensions", dimensions));
    }

    private static int atLeast(int least, String name, int value) {
        if (value < least) {
            throw new BadInputException("The " + name + " must be at least " + least + ", but is " + value + ".");
        }
        return value;
    }

    private DeepWalk with(Consumer<DeepWalk> change) {
        DeepWalk copy = new DeepWalk(edges, dimensions);
        copy.walksPerNode = walksPerNode;
        copy.walkLength = walkLength;
        copy.window = window;
        copy.seed = seed;
        change.accept(copy);
        return copy;
    }

    /** How many walks start at each node. */
    public DeepWalk withWalksPerNode(int walks) {
        return with(copy -> copy.walksPerNode = atLeast(1, "number of walks", walks));
    }

    /** The nodes on a walk. */
    public DeepWalk withWalkLength(int nodes) {
        return with(copy -> copy.walkLength = atLeast(2, "length of a walk", nodes));
    }

    /** How far apart on a walk two nodes may be, to count as related. */
    public DeepWalk withWindow(int window) {
        return with(copy -> copy.window = atLeast(1, "window", window));
    }

    public DeepWalk withSeed(long seed) {
        return with(copy -> copy.seed = seed);
    }

    /** Synchronous, so the same settings and number of workers give the same bits. */
    public KVPlan<Void> plan() {
        return KVPlan.<Void>of(this::run, embeddings(), contexts(), Adjacency.DEGREES, Adjacency.NEIGHBOURS)
                .withConsistency(Consistency.synchronous())
                .withSeed(seed);
    }

    private ParameterTable embeddings() {
        return ParameterTable.sparse(EMBEDDINGS, dimensions)
                .updatedBy(Updates.adagrad(RATE))
                .initializedBy(Initializer.uniform(0.5 / dimensions));
    }

    private ParameterTable contexts() {
        return ParameterTable.sparse("contexts", dimensions).updatedBy(Updates.adagrad(RATE));
    }

    private void run(KVStore<Void> store) throws Exception {
        long[] nodes = Adjacency.load(store, edges);
        store.barrier("graph loaded");
        store.rounds(walksPerNode, pass -> {
            SplittableRandom order = new SplittableRandom(Objects.hash(seed, store.rank(), pass));
            long[] starts = LongArrays.shuffle(nodes.clone(), new Random(order.nextLong()));
            long passSeed = order.nextLong();
            store.rounds((starts.length + WALKS_PER_ROUND - 1) / WALKS_PER_ROUND, round -> {
                int from = (int) round * WALKS_PER_ROUND;
                learn(
                        store,
                        Arrays.copyOfRange(starts, from, Math.min(starts.length, from + WALKS_PER_ROUND)),
                        new SplittableRandom(passSeed + round));
            });
        });
    }

    private void learn(KVStore<Void> store, long[] starts, SplittableRandom random) {
        Long2IntLinkedOpenHashMap rowOfNode = new Long2IntLinkedOpenHashMap();
        int[][] walks = new int[starts.length][walkLength];
        long[] at = starts;
        for (int hop = 0; hop < walkLength; hop++) {
            at = hop == 0 ? at : Adjacency.step(store, at, random);
            for (int walk = 0; walk < at.length; walk++) {
                rowOfNode.putIfAbsent(at[walk], rowOfNode.size());
                walks[walk][hop] = rowOfNode.get(at[walk]);
            }
        }
        Slice inputs = embeddings().keys(rowOfNode.keySet().toLongArray());
        Slice outputs = contexts().keys(inputs.keys());
        SkipGram batch = new SkipGram(store.pull(inputs), store.pull(outputs), dimensions);
        batch.learn(walks, window, random);
        store.push(inputs, batch.inputGradient);
        store.push(outputs, batch.outputGradient);
        store.record(LOSS, batch.loss, batch.pairs);
    }
}
