package dev.flinkps.ml.labels;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.queue.Room;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.core.memory.DataOutputSerializer;

/** The subtasks of a join, with maps in place of Flink's keyed state. They have so little room that a few records fill it. */
final class SimulatedJoin implements IdMatcher.Effects {
    private static final int GROUPS = 4;
    private static final Room ROOM = new Room(3000, 256, 2000, 150);

    private record Place(String state, int group, long number) {}

    final JoinRules rules;
    final Tally tally;
    final Map<Place, byte[]> state = new HashMap<>();
    final List<Closed> closed = new ArrayList<>();
    final List<DeadLetter> letters = new ArrayList<>();
    JoinProgress progress = new JoinProgress();
    int reads;
    private final List<IdMatcher> subtasks = new ArrayList<>();

    SimulatedJoin(JoinRules rules) throws IOException {
        this.rules = rules;
        tally = new Tally(rules);
        start(1, ROOM);
    }

    void start(int parallelism, Room room) throws IOException {
        subtasks.clear();
        int each = GROUPS / parallelism;
        for (int first = 0; first < GROUPS; first += each) {
            subtasks.add(new IdMatcher(
                    rules, progress, tally, new Share("ids", first, each), new Share("due", first, each), room, this));
        }
    }

    private static int groupOf(String id) {
        return Math.floorMod(id.hashCode(), GROUPS);
    }

    private IdMatcher subtaskOf(String id) {
        return subtasks.get(groupOf(id) * subtasks.size() / GROUPS);
    }

    SimulatedJoin show(String id, long time) throws IOException {
        return show(new SparseExample(Float.NaN, new long[] {1}, new float[] {1}).withId(id), time);
    }

    SimulatedJoin show(SparseExample impression, long time) throws IOException {
        subtaskOf(impression.id()).addImpression(impression, time);
        return this;
    }

    SimulatedJoin label(String id, float value, long time) throws IOException {
        subtaskOf(id).addLabel(new Label(id, value, id + "@" + time, ""), time);
        return this;
    }

    SimulatedJoin passes(long time) throws IOException {
        return passes(time, Integer.MAX_VALUE);
    }

    SimulatedJoin passes(long time, int mostSteps) throws IOException {
        progress.labels = time;
        progress.clock = time;
        for (IdMatcher subtask : subtasks) {
            int steps = 0;
            while (steps < mostSteps && subtask.step()) {
                steps++;
            }
        }
        return this;
    }

    SimulatedJoin checkpoint() throws IOException {
        for (IdMatcher subtask : subtasks) {
            subtask.save();
        }
        return this;
    }

    SimulatedJoin restart(int parallelism, long now) throws IOException {
        checkpoint();
        JoinProgress before = progress;
        progress = new JoinProgress();
        progress.restore(List.<long[]>of(before.stored()), List.<long[]>of(before.storedSetbacks()), true, now);
        start(parallelism, ROOM);
        return this;
    }

    Map<String, Float> learned() {
        Map<String, Float> learned = new TreeMap<>();
        for (Closed each : closed) {
            assertThat(learned.put(each.example().id(), each.example().label()))
                    .as("an earlier example of " + each.example().id())
                    .isNull();
        }
        return learned;
    }

    long[] reported() {
        Tally sum = new Tally(rules);
        sum.add(tally.stored());
        return sum.stored();
    }

    long count(JoinCount what) {
        return progress.counts.get(what);
    }

    @Override
    public void emit(Entry impression, float label, long seenUntil) throws IOException {
        DataOutputSerializer block = new DataOutputSerializer(1);
        PackedImpression.close(impression, label, seenUntil, block);
        closed.add(PackedImpression.unpack(Entry.of(block)));
    }

    @Override
    public void reject(DeadLetter letter) {
        letters.add(letter);
    }

    private final class Share implements IdPages {
        private final String name;
        private final int first;
        private final int groups;

        Share(String name, int first, int groups) {
            this.name = name;
            this.first = first;
            this.groups = groups;
        }

        @Override
        public int groups() {
            return groups;
        }

        @Override
        public int groupOf(String id) {
            return SimulatedJoin.groupOf(id) - first;
        }

        @Override
        public byte[] get(int group, long number) {
            reads++;
            return state.get(new Place(name, first + group, number));
        }

        @Override
        public void put(int group, long number, byte[] page) {
            state.put(new Place(name, first + group, number), page);
        }

        @Override
        public void remove(int group, long number) {
            state.remove(new Place(name, first + group, number));
        }
    }
}
