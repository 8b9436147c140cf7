package dev.flinkps.deep.optimize;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.DivergenceException;
import dev.flinkps.kv.KVStore;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * One worker's program: each pass is a step or a test. What it does next depends on the replica and on pulled values, and on the
 * clock only through those, so that it can resume.
 */
final class TrainingLoop {
    private final DeepTraining training;
    private final DeepTables tables;
    private final KVStore<Void> store;
    private final Exchange exchange;
    private final LocalOptimizer optimizer;
    private final int batchSize;
    private final float[] gradient;
    private long lastNanos;

    TrainingLoop(DeepTraining training, DeepTables tables, KVStore<Void> store) {
        this.training = training;
        this.tables = tables;
        this.store = store;
        exchange = new Exchange(training, tables, store);
        optimizer = training.localOptimizer();
        batchSize = training.count(Setting.BATCH_SIZE);
        gradient = new float[tables.size];
    }

    void run() throws Exception {
        if (store.numWorkers() != training.workers) {
            throw new BadInputException("The training was set up for " + training.workers + " workers, but the job has "
                    + store.numWorkers() + ".");
        }
        Objective objective = training.objective;
        try (Objective.Session session = objective.open(training.seed)) {
            Replica first = new Replica(objective.initialWeights(training.seed), objective.initialStatistics());
            Stream.generate(() -> new float[tables.size])
                    .limit(optimizer.slots())
                    .forEach(first.slots::add);
            exchange.start(first);
            lastNanos = System.nanoTime();
            store.roundsWhile(replica -> !replica.done, Replica.CODEC, first, (unused, replica) -> {
                pass(replica, session);
                return replica;
            });
        }
    }

    private void pass(Replica replica, Objective.Session session) throws Exception {
        long start = replica.tests * training.stepsPerTest();
        long end = Math.min(training.steps(), start + training.stepsPerTest());
        long batch = start * training.workers + nextBatch(replica);
        boolean trains = batch < end * training.workers && !replica.timeIsUp;
        if (trains) {
            step(replica, session, batch);
        } else {
            test(replica, session);
            replica.done = replica.timeIsUp || end == training.steps();
        }
        long now = System.nanoTime();
        replica.seconds += (double) (now - lastNanos) / 1e9;
        replica.trainingSeconds += trains ? (double) (now - lastNanos) / 1e9 : 0;
        lastNanos = now;
    }

    /** Counts over all workers, since the last test. */
    private long nextBatch(Replica replica) throws Exception {
        double minutes = training.get(Setting.MINUTES);
        boolean late = minutes > 0 && replica.seconds >= 60 * minutes;
        if (training.freePace) {
            return exchange.takeTicket(replica, late);
        }
        if (minutes > 0 && (!training.method.isLocal() || replica.steps % training.count(Setting.G_COMM) == 0)) {
            replica.timeIsUp = exchange.sum(late ? 1 : 0)[0] > 0;
        }
        return replica.stepsSinceTest * training.workers + store.rank();
    }

    private void step(Replica replica, Objective.Session session, long batch) throws Exception {
        float loss = session.gradient(replica.weights, replica.statistics, batch * batchSize, batchSize, gradient);
        long before = batch / training.workers;
        requireFinite(loss, before);
        float[] used = exchange.gradient(replica, gradient);
        double rate = training.get(Setting.LR) * training.objective.rateFactor(before / training.stepsPerEpoch());
        int from = 0;
        for (Objective.Tensor tensor : training.objective.weights()) {
            optimizer.step(new LocalOptimizer.TensorStep(
                    replica.weights, used, replica.slots, from, from + tensor.size(), rate, replica.steps));
            from += tensor.size();
        }
        long seen = replica.sharedSteps;
        replica.sharedSteps = before + 1;
        replica.steps++;
        replica.stepsSinceTest++;
        replica.lossSinceTest += loss;
        store.record(DeepTraining.LOSS, (double) loss * batchSize, batchSize);
        exchange.afterStep(replica, loss, seen);
    }

    private void requireFinite(double loss, long step) {
        if (!Double.isFinite(loss)) {
            throw new DivergenceException("Training diverged: the loss of worker " + store.rank() + " is " + loss
                    + " at step " + step + ". Lower the learning rate.");
        }
    }

    private void test(Replica replica, Objective.Session session) throws Exception {
        float[] weights = exchange.tested(replica);
        float[] statistics = replica.statistics.clone();
        // Any wait on the store gives the task a turn.
        Objective.TestSums own = session.test(
                weights,
                statistics,
                batchSize,
                store.rank(),
                training.workers,
                () -> store.pull(tables.scores.keys(store.rank())));
        requireFinite(own.loss(), replica.sharedSteps);
        double[] sums = exchange.sum(
                own.loss(),
                (double) own.errors(),
                (double) own.examples(),
                replica.lossSinceTest,
                (double) replica.stepsSinceTest,
                (double) replica.steps,
                (double) replica.bytesMoved,
                replica.timeIsUp ? 1 : 0);
        replica.timeIsUp = sums[7] > 0;
        if (store.rank() == 0 && (sums[4] > 0 || replica.tests == 0)) {
            double tested = Math.max(1, sums[2]);
            LogEntry entry = new LogEntry(
                    Math.round(sums[5] / training.workers),
                    Math.round(sums[5] * batchSize),
                    replica.trainingSeconds,
                    sums[3] / Math.max(1, sums[4]),
                    sums[0] / tested,
                    sums[1] / tested,
                    replica.leader,
                    (long) sums[6]);
            entry.record(store);
            store.push(tables.log.keys(replica.tests), entry.toFloats());
            float[] net = Arrays.copyOf(weights, weights.length + statistics.length);
            System.arraycopy(statistics, 0, net, weights.length, statistics.length);
            store.push(tables.net.all(), net);
        }
        store.barrier();
        replica.tests++;
        replica.stepsSinceTest = 0;
        replica.lossSinceTest = 0;
    }
}
