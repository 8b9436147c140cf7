package dev.flinkps.ml.labels;

import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.util.TimeUtils;

/** Decides what becomes of each impression and each label. The state and the timers are those of the id at hand. */
final class IdMatcher {
    /** Why a timer was set. Checkpoints store the ordinals. */
    enum Alarm {
        /** No longer set, but a savepoint may have it. */
        LABEL_SEEN,
        WINDOW_ENDS,
        LABEL_GIVEN_UP,
        ID_FORGOTTEN
    }

    interface Effects {
        void setTimer(Alarm alarm, long time);

        void emit(Closed impression);

        void reject(DeadLetter letter);
    }

    private final JoinRules rules;
    private final JoinProgress progress;
    private final ValueState<Waiting> state;
    private final Effects effects;
    private final Tally tally;

    IdMatcher(JoinRules rules, JoinProgress progress, Tally tally, ValueState<Waiting> state, Effects effects) {
        this.rules = rules;
        this.progress = progress;
        this.tally = tally;
        this.state = state;
        this.effects = effects;
    }

    private Waiting known() throws IOException {
        return Objects.requireNonNullElse(state.value(), Waiting.NOTHING);
    }

    void addImpression(SparseExample impression, long time) throws IOException {
        Waiting known = known();
        if (known.stage() != Waiting.Stage.NO_IMPRESSION) {
            progress.counts.count(JoinCount.REPEATED_IMPRESSIONS);
            if (known.impression() != null && !haveSameFeatures(known.impression(), impression)) {
                tally.clashes++;
            }
            if (known.stage() != Waiting.Stage.OPEN || time >= known.time()) {
                return;
            }
        } else if (progress.clock >= rules.givenUp(time)) {
            reject(
                    JoinCount.LATE_IMPRESSIONS,
                    impression,
                    "late impression: its time " + Instant.ofEpochMilli(time)
                            + " is two windows or more behind the others");
            return;
        } else {
            progress.counts.count(JoinCount.IMPRESSIONS);
        }
        update(known, known.with(impression, time));
        effects.setTimer(Alarm.WINDOW_ENDS, rules.endOfWindow(time));
    }

    private static boolean haveSameFeatures(SparseExample one, SparseExample other) {
        return one.size() == other.size() && IntStream.range(0, one.size()).allMatch(i -> one.key(i) == other.key(i));
    }

    private void update(Waiting before, Waiting after) throws IOException {
        tally.replace(before, after);
        state.update(after);
    }

    void addLabel(Label label, long time) throws IOException {
        tally.addLabel(time);
        Waiting known = known();
        Label earlier = known.label();
        if (known.stage() == Waiting.Stage.CLOSED) {
            rejectLate(label, time, known);
            state.update(known.closed(true));
            return;
        }
        if (known.stage() == Waiting.Stage.CLOSED_AND_LABELLED || earlier != null) {
            progress.counts.count(JoinCount.REPEATED_LABELS);
            if (earlier == null || !Waiting.beats(label, time, earlier, known.labelTime())) {
                return;
            }
        }
        update(known, known.with(label, time));
        if (known.stage() == Waiting.Stage.NO_IMPRESSION) {
            effects.setTimer(Alarm.LABEL_GIVEN_UP, rules.givenUp(time));
        }
    }

    /** A timer is never deleted, so it may be for a record that a repeat has replaced. */
    void onTimer(Alarm alarm, long time) throws IOException {
        switch (alarm) {
            case LABEL_SEEN -> {}
            case WINDOW_ENDS -> {
                Waiting known = known();
                if (known.stage() == Waiting.Stage.OPEN && time == rules.endOfWindow(known.time())) {
                    close(known);
                }
            }
            case LABEL_GIVEN_UP -> {
                Waiting known = known();
                Label label = known.label();
                if (known.stage() == Waiting.Stage.NO_IMPRESSION
                        && label != null
                        && time == rules.givenUp(known.labelTime())) {
                    reject(JoinCount.UNMATCHED_LABELS, label, "unmatched label: no impression with its id is known");
                    state.clear();
                }
            }
            case ID_FORGOTTEN -> state.clear();
        }
    }

    private void close(Waiting known) throws IOException {
        Label label = known.label();
        if (label != null && known.match(rules) == null) {
            rejectLate(label, known.labelTime(), known);
        } else if (label != null && rules.endOfWindow(known.labelTime()) < known.time()) {
            progress.counts.count(JoinCount.EARLY_LABELS);
        }
        effects.emit(known.outcome(rules, progress.labels));
        if (progress.clock == Long.MAX_VALUE) {
            state.clear();
        } else {
            state.update(known.closed(label != null));
            effects.setTimer(Alarm.ID_FORGOTTEN, rules.forgotten(known.time()));
        }
    }

    private void rejectLate(Label label, long time, Waiting known) {
        reject(
                JoinCount.LATE_LABELS,
                label,
                rules.isInTime(time, known.time())
                        ? "late label: its time is in the window, but later labels had closed that before it was read"
                        : "late label: it came "
                                + TimeUtils.formatWithHighestUnit(Duration.ofMillis(time - known.time()))
                                + " after its impression, and the window is "
                                + TimeUtils.formatWithHighestUnit(Duration.ofMillis(rules.window())));
    }

    private void reject(JoinCount count, Label label, String reason) {
        progress.counts.count(count);
        effects.reject(new DeadLetter(label.origin(), reason, label.record()));
    }

    private void reject(JoinCount count, SparseExample impression, String reason) {
        progress.counts.count(count);
        effects.reject(new DeadLetter(impression.id(), reason, ""));
    }
}
