package dev.flinkps.ml.graph;

import dev.flinkps.kv.KVPlan;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.kv.KVStore;
import dev.flinkps.ml.data.NodePairs;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.table.Slice;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import it.unimi.dsi.fastutil.longs.Long2IntLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import java.util.Objects;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * Node embeddings from random walks on an undirected graph, by skip-gram with negative sampling. The graph and the
 * embeddings are both in tables: a round pulls twice for each hop of its walks, and then the rows of the nodes that they met.
 * A worker holds only the degrees of its share of the nodes.
 *
 * @param walksPerNode how many walks start at each node
 * @param window how far apart on a walk two nodes may be, to count as related
 */
public record DeepWalk(NodePairs edges, int dimensions, int walksPerNode, int walkLength, int window, long seed)
        implements KVProgram<Void> {
    /** The table with a row for each node, under the key of {@link NodePairs#keyOf}. */
    public static final String EMBEDDINGS = "embeddings";

    /** The metric that holds the loss of each pair of related nodes. */
    public static final String LOSS = "loss";

    private static final int WALKS_PER_ROUND = 64;
    private static final double RATE = 0.1;

    /** Synchronous, so the same settings and number of workers give the same bits. */
    public KVPlan<Void> plan() {
        return KVPlan.of(this, embeddings(), contexts(), Adjacency.DEGREES, Adjacency.NEIGHBOURS)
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

    @Override
    public void run(KVStore<Void> store) throws Exception {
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
