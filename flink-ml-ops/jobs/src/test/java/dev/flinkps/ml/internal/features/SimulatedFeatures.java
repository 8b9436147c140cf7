package dev.flinkps.ml.internal.features;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.queue.Room;
import dev.flinkps.ml.internal.roll.IdRules;
import dev.flinkps.publish.LookupWriter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** The three stages on one thread, whose subtasks work in any order. Its heap is so small that most entries and rows are stored. */
final class SimulatedFeatures {
    record Learned(SparseExample example, long time) {}

    private record Checkpoint(Map<String, Map<Long, byte[]>> state, List<byte[]> totals, int learned) {}

    private final IdRules rules;
    private final Path table;
    private final Random random;
    private final Room room;

    /** By stage, and then by subtask. */
    private final List<List<Stage>> stages = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());

    private final Map<Stage, Long> done = new HashMap<>();
    private Map<String, Map<Long, byte[]>> state = new HashMap<>();
    private Checkpoint checkpoint = new Checkpoint(Map.of(), List.of(), 0);
    private TableWriter writer;
    private long watermark;

    Format format;
    final List<Learned> learned = new ArrayList<>();

    SimulatedFeatures(Format format, IdRules rules, Path table, Random random) throws IOException {
        this.format = format;
        this.rules = rules;
        this.table = table;
        this.random = random;
        room = random.nextBoolean() ? new Room(2000, 0, 1000, 256) : new Room(1 << 20, 0, 1 << 20, 4096);
        restart();
    }

    private static Map<String, Map<Long, byte[]>> copyOf(Map<String, Map<Long, byte[]>> state) {
        Map<String, Map<Long, byte[]>> copy = new HashMap<>();
        state.forEach((name, pages) -> copy.put(name, new TreeMap<>(pages)));
        return copy;
    }

    /** Goes back to the checkpoint, with another number of subtasks. */
    void restart() throws IOException {
        state = copyOf(checkpoint.state);
        learned.subList(checkpoint.learned, learned.size()).clear();
        stages.forEach(List::clear);
        watermark = Long.MIN_VALUE;
        writer = new TableWriter(LookupWriter.to(table, Map.of()));
        FeaturePlan plan = new FeaturePlan(format);
        boolean isNew = checkpoint.totals.isEmpty();
        for (int subtask = 0, subtasks = 1 + random.nextInt(3); subtask < subtasks; subtask++) {
            IdStage.Outputs outputs = new IdStage.Outputs(to(1), to(2), unchecked(block -> {
                for (Stage rows : stages.get(1)) {
                    ((RowStage) rows).totals.add(block);
                }
            }));
            stages.get(0)
                    .add(new IdStage(
                            plan,
                            rules,
                            new Share("events", subtask, subtasks),
                            new Share("ids", subtask, subtasks),
                            room,
                            isNew,
                            outputs));
            Totals totals = isNew ? new Totals(plan, null, 0) : Totals.restore(plan, checkpoint.totals);
            RowFeed feed = new RowFeed(subtask, subtasks, true, unchecked(writer::add));
            stages.get(1)
                    .add(new RowStage(
                            plan,
                            totals,
                            new Share("asked", subtask, subtasks),
                            new Share("rows", subtask, subtasks),
                            room,
                            isNew,
                            to(2),
                            feed));
            stages.get(2)
                    .add(new ExampleStage(
                            format,
                            SparseExample.CODEC,
                            new Share("examples", subtask, subtasks),
                            room,
                            (example, time) -> learned.add(new Learned(example, time))));
        }
    }

    private interface Receiver {
        void accept(Block block) throws IOException;
    }

    private static Consumer<Block> unchecked(Receiver receiver) {
        return block -> {
            try {
                receiver.accept(block);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        };
    }

    private Consumer<Block> to(int stage) {
        return unchecked(block ->
                stages.get(stage).get(block.number() % stages.get(stage).size()).accept(block));
    }

    void add(byte[] entry) {
        to(0).accept(new Block(IdStage.shardOf(new Entry(entry, 0)), entry));
    }

    void advanceTo(long time) {
        watermark = Math.max(watermark, time);
    }

    private long doneOf(Stage stage) {
        return done.getOrDefault(stage, Long.MIN_VALUE);
    }

    private void work(int level, Stage stage, int steps) throws IOException {
        stage.advanceTo(
                level == 0
                        ? watermark
                        : stages.get(level - 1).stream()
                                .mapToLong(this::doneOf)
                                .min()
                                .orElseThrow());
        for (int left = steps; left > 0; left--) {
            if (!stage.step()) {
                stage.flush();
                done.put(stage, stage.clock);
                return;
            }
        }
    }

    void workALittle() throws IOException {
        int level = random.nextInt(stages.size());
        Stage stage = stages.get(level).get(random.nextInt(stages.get(level).size()));
        work(level, stage, 1 + random.nextInt(20));
        if (random.nextInt(20) == 0) {
            stage.tick(doneOf(stage));
        }
    }

    void workAll() throws IOException {
        for (int level = 0; level < stages.size(); level++) {
            for (Stage stage : stages.get(level)) {
                work(level, stage, Integer.MAX_VALUE);
            }
        }
    }

    /** Sweeps, as a job does when it ends. */
    void finish() throws IOException {
        workAll();
        for (Stage rows : stages.get(1)) {
            ((RowStage) rows).finish(doneOf(rows));
        }
        writer.flush();
    }

    void checkpoint() throws IOException {
        List<byte[]> totals = new ArrayList<>();
        for (Stage stage : stages.stream().flatMap(List::stream).toList()) {
            stage.flush();
            stage.save();
            if (stage instanceof RowStage rows) {
                totals.add(rows.totals.stored());
            }
        }
        checkpoint = new Checkpoint(copyOf(state), totals, learned.size());
    }

    long storedRows() {
        return state.entrySet().stream()
                .filter(shard -> shard.getKey().startsWith("rows"))
                .mapToLong(shard -> shard.getValue().size())
                .sum();
    }

    long late() {
        return stages.get(0).stream().mapToLong(stage -> ((IdStage) stage).late).sum();
    }

    private final class Share implements ShardStore {
        private final int subtask;
        private final int subtasks;
        private final List<Map<Long, byte[]>> groups;

        Share(String name, int subtask, int subtasks) {
            this.subtask = subtask;
            this.subtasks = subtasks;
            groups = IntStream.iterate(subtask, shard -> shard < Block.SHARDS, shard -> shard + subtasks)
                    .mapToObj(shard -> state.computeIfAbsent(name + shard, unused -> new TreeMap<>()))
                    .toList();
        }

        @Override
        public int groups() {
            return groups.size();
        }

        @Override
        public int groupOf(int shard) {
            return shard % subtasks == subtask ? shard / subtasks : -1;
        }

        @Override
        public byte[] get(int group, long number) {
            return groups.get(group).get(number);
        }

        @Override
        public void put(int group, long number, byte[] page) {
            groups.get(group).put(number, page);
        }

        @Override
        public void remove(int group, long number) {
            groups.get(group).remove(number);
        }

        @Override
        public void sift(int group, Sieve sieve) throws IOException {
            for (Iterator<Map.Entry<Long, byte[]>> pages =
                            groups.get(group).entrySet().iterator();
                    pages.hasNext(); ) {
                Map.Entry<Long, byte[]> page = pages.next();
                if (!sieve.keeps(page.getKey(), page.getValue())) {
                    pages.remove();
                }
            }
        }
    }
}
