package dev.flinkps.ml.labels;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.queue.Pages;
import dev.flinkps.ml.internal.queue.Room;
import dev.flinkps.ml.internal.queue.TimeQueue;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * Decides what becomes of each impression and each label. When a record arrives, it looks the id up in an {@link IdIndex}, and writes
 * into a {@link TimeQueue} all that will be needed when the record is due. So closing a window only reads the queue.
 */
final class IdMatcher {
    /** The kinds of the queue's entries, besides {@link PackedImpression#KIND}. An entry without a value cancels the one with its key. */
    private static final int LONE_LABEL = 0;

    private static final int LABEL_OF_IMPRESSION = 1;

    interface Effects {
        void emit(Entry impression, float label, long seenUntil) throws IOException;

        void reject(DeadLetter letter);
    }

    private final JoinRules rules;
    private final JoinProgress progress;
    private final Tally tally;
    private final IdPages pages;
    private final IdIndex ids;
    private final TimeQueue queue;
    private final Effects effects;
    private final PackedImpression packed = new PackedImpression();
    private final DataOutputSerializer out = new DataOutputSerializer(256);

    IdMatcher(
            JoinRules rules,
            JoinProgress progress,
            Tally tally,
            IdPages ofIds,
            Pages ofQueue,
            Room room,
            Effects effects)
            throws IOException {
        this.rules = rules;
        this.progress = progress;
        this.tally = tally;
        this.effects = effects;
        pages = ofIds;
        ids = new IdIndex(rules, progress, ofIds, room);
        queue = new TimeQueue(ofQueue, room);
    }

    void addImpression(SparseExample impression, long time) throws IOException {
        String id = impression.id();
        int group = pages.groupOf(id);
        Known known = ids.get(group, id);
        if (known.stage() != Known.Stage.NO_IMPRESSION) {
            progress.counts.count(JoinCount.REPEATED_IMPRESSIONS);
            if (known.stage() == Known.Stage.OPEN && known.features() != Known.featuresOf(impression)) {
                tally.clashes++;
            }
            if (known.stage() != Known.Stage.OPEN || time >= known.time()) {
                return;
            }
            cancel(group, id, rules.endOfWindow(known.time()), PackedImpression.KIND);
            if (known.label() != null) {
                cancel(group, id, rules.endOfWindow(known.time()), LABEL_OF_IMPRESSION);
            }
        } else if (progress.clock >= rules.givenUp(time)) {
            progress.counts.count(JoinCount.LATE_IMPRESSIONS);
            String reason = "late impression: its time " + Instant.ofEpochMilli(time)
                    + " is two windows or more behind the others";
            effects.reject(new DeadLetter(id, reason, ""));
            return;
        } else {
            progress.counts.count(JoinCount.IMPRESSIONS);
            cancelLoneLabel(group, id, known);
        }
        Known shown = known.with(impression, time);
        tally.replace(known, shown);
        update(group, id, shown, impression);
    }

    void addLabel(Label label, long time) throws IOException {
        tally.addLabel(time);
        String id = label.id();
        int group = pages.groupOf(id);
        Known known = ids.get(group, id);
        Label earlier = known.label();
        if (known.stage() == Known.Stage.CLOSED) {
            rejectLate(label, time, known.time());
            ids.put(group, id, known.closed(true));
            return;
        }
        if (known.stage() == Known.Stage.CLOSED_AND_LABELLED || earlier != null) {
            progress.counts.count(JoinCount.REPEATED_LABELS);
            if (earlier == null || !Known.beats(label, time, earlier, known.labelTime())) {
                return;
            }
            cancelLoneLabel(group, id, known);
        }
        Known labelled = known.with(label, time);
        tally.replace(known, labelled);
        update(group, id, labelled, null);
    }

    private void update(int group, String id, Known known, @Nullable SparseExample impression) throws IOException {
        if (progress.clock < known.expiry(rules)) {
            store(group, id, known, impression);
            return;
        }
        // It is forgotten at once. In the queue it could replace a record of the same id and time that has yet to
        // leave.
        ids.put(group, id, known);
        if (impression == null) {
            rejectUnmatched(requireNonNull(known.label()));
        } else {
            close(pack(impression, known), known);
        }
    }

    private Entry pack(SparseExample impression, Known known) throws IOException {
        return packed.pack(new Closed(impression, known.time(), Long.MIN_VALUE), rules);
    }

    /** Takes over what a savepoint of an earlier format has for an id. */
    void adopt(String id, Waiting waiting) throws IOException {
        store(pages.groupOf(id), id, waiting.known(), waiting.impression());
    }

    private void store(int group, String id, Known known, @Nullable SparseExample impression) throws IOException {
        ids.put(group, id, known);
        if (known.label() != null) {
            known.write(
                    known.stage() == Known.Stage.NO_IMPRESSION
                            ? Entry.begin(out, rules.givenUp(known.labelTime()), id, LONE_LABEL)
                            : Entry.begin(out, rules.endOfWindow(known.time()), id, LABEL_OF_IMPRESSION));
            queue.add(group, Entry.of(out));
        }
        if (impression != null) {
            queue.add(group, pack(impression, known));
        }
    }

    private void cancelLoneLabel(int group, String id, Known known) throws IOException {
        if (known.stage() == Known.Stage.NO_IMPRESSION && known.label() != null) {
            cancel(group, id, rules.givenUp(known.labelTime()), LONE_LABEL);
        }
    }

    private void cancel(int group, String id, long due, int kind) throws IOException {
        queue.add(group, Entry.of(Entry.begin(out, due, id, kind)));
    }

    /** Closes the next window that has ended, or gives up the next label. It says whether anything was due. */
    boolean step() throws IOException {
        Entry entry = queue.poll(progress.clock);
        if (entry == null) {
            return false;
        }
        if (!entry.hasValue()) {
            return true;
        }
        if (entry.kind() == PackedImpression.KIND) {
            effects.emit(entry, 0, progress.labels);
            return true;
        }
        Known known = Known.read(entry.value(), Long.MIN_VALUE);
        if (entry.kind() == LONE_LABEL) {
            rejectUnmatched(requireNonNull(known.label()));
        } else {
            close(requireNonNull(queue.poll(entry.order)), known);
        }
        return true;
    }

    private void close(Entry impression, Known known) throws IOException {
        Label label = known.label();
        if (label != null && known.match(rules) == null) {
            rejectLate(label, known.labelTime(), known.time());
        } else if (label != null && rules.endOfWindow(known.labelTime()) < known.time()) {
            progress.counts.count(JoinCount.EARLY_LABELS);
        }
        effects.emit(impression, known.outcome(rules), progress.labels);
    }

    /** Leaves nothing that is only on the heap. */
    void save() throws IOException {
        ids.save();
        queue.save();
    }

    private void rejectUnmatched(Label label) {
        reject(JoinCount.UNMATCHED_LABELS, label, "unmatched label: no impression with its id is known");
    }

    private void rejectLate(Label label, long time, long shown) {
        reject(
                JoinCount.LATE_LABELS,
                label,
                rules.isInTime(time, shown)
                        ? "late label: its time is in the window, but later labels had closed that before it was read"
                        : "late label: it came "
                                + TimeUtils.formatWithHighestUnit(Duration.ofMillis(time - shown))
                                + " after its impression, and the window is "
                                + TimeUtils.formatWithHighestUnit(Duration.ofMillis(rules.window())));
    }

    private void reject(JoinCount count, Label label, String reason) {
        progress.counts.count(count);
        effects.reject(new DeadLetter(label.origin(), reason, label.record()));
    }
}
