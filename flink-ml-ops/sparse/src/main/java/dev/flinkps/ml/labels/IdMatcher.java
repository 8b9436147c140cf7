package dev.flinkps.ml.labels;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.data.DeadLetter;
import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.Negatives;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.table.Keys;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.util.TimeUtils;

/** Decides what becomes of each impression and each label. The state and the timers are those of the id at hand. */
final class IdMatcher {
    /** Why a timer was set. Checkpoints store the ordinals. */
    enum Alarm {
        /** A label has this time. */
        LABEL_SEEN,
        WINDOW_ENDS,
        LABEL_GIVEN_UP,
        ID_FORGOTTEN
    }

    interface Effects {
        void setTimer(Alarm alarm, long time);

        void emit(SparseExample example, long time);

        void reject(DeadLetter letter);
    }

    /** Labels that are closer together than this share of the window need only one timer to show that the feed was alive. */
    private static final int SIGHTINGS_IN_A_WINDOW = 8;

    private final JoinRules rules;
    private final JoinProgress progress;
    private final ValueState<Waiting> state;
    private final Effects effects;
    private long lastSighting = Long.MIN_VALUE;

    IdMatcher(JoinRules rules, JoinProgress progress, ValueState<Waiting> state, Effects effects) {
        this.rules = rules;
        this.progress = progress;
        this.state = state;
        this.effects = effects;
    }

    private Waiting known() throws IOException {
        return Objects.requireNonNullElse(state.value(), Waiting.NOTHING);
    }

    void addImpression(SparseExample impression, long time) throws IOException {
        Waiting known = known();
        if (known.stage() != Waiting.Stage.NO_IMPRESSION) {
            progress.count(JoinCount.REPEATED_IMPRESSIONS);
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
            progress.count(JoinCount.IMPRESSIONS);
        }
        state.update(known.with(impression, time));
        effects.setTimer(Alarm.WINDOW_ENDS, rules.endOfWindow(time));
    }

    private long sightingMillis() {
        return Math.max(1, rules.window() / SIGHTINGS_IN_A_WINDOW);
    }

    void addLabel(Label label, long time) throws IOException {
        long sighting = Math.floorDiv(time, sightingMillis());
        if (sighting != lastSighting) {
            lastSighting = sighting;
            effects.setTimer(Alarm.LABEL_SEEN, time);
        }
        Waiting known = known();
        Label earlier = known.label();
        if (known.stage() == Waiting.Stage.CLOSED) {
            rejectLate(label, time, known);
            state.update(known.closed(true));
            return;
        }
        if (known.stage() == Waiting.Stage.CLOSED_AND_LABELLED || earlier != null) {
            progress.count(JoinCount.REPEATED_LABELS);
            if (earlier == null || !Waiting.beats(label, time, earlier, known.labelTime())) {
                return;
            }
        }
        state.update(known.with(label, time));
        if (known.stage() == Waiting.Stage.NO_IMPRESSION) {
            effects.setTimer(Alarm.LABEL_GIVEN_UP, rules.givenUp(time));
        }
    }

    /** A timer is never deleted, so it may be for a record that a repeat has replaced. */
    void onTimer(Alarm alarm, long time) throws IOException {
        switch (alarm) {
            case LABEL_SEEN -> progress.lastLabel = Math.max(progress.lastLabel, time);
            case WINDOW_ENDS -> {
                Waiting known = known();
                if (known.stage() == Waiting.Stage.OPEN && time == rules.endOfWindow(known.time())) {
                    close(known, time);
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

    private void close(Waiting known, long end) throws IOException {
        SparseExample impression = requireNonNull(known.impression());
        Label label = known.label();
        boolean inTime = label != null && rules.isInTime(known.labelTime(), known.time());
        if (label != null && !inTime) {
            rejectLate(label, known.labelTime(), known);
        } else if (label != null && rules.endOfWindow(known.labelTime()) < known.time()) {
            progress.count(JoinCount.EARLY_LABELS);
        }
        // Its positives go too, or what is left of a silence would all be clicks.
        if (end > progress.labels
                || (!inTime
                        && JoinRules.plus(progress.lastLabel, sightingMillis()) < known.time()
                        && progress.missesClicks())) {
            reject(
                    JoinCount.UNOBSERVED_IMPRESSIONS,
                    impression,
                    "unobserved impression: the label feed was silent in its window, which began at "
                            + Instant.ofEpochMilli(known.time()));
        } else {
            SparseExample example = impression.withLabel(label != null && inTime ? label.value() : 0);
            progress.count(example.label() == 0 ? JoinCount.NEGATIVES : JoinCount.POSITIVES);
            if (Negatives.keeps(example, Keys.of(example.id()), rules.negativeRate())) {
                effects.emit(example, end);
            }
        }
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
        progress.count(count);
        effects.reject(new DeadLetter(label.origin(), reason, label.record()));
    }

    private void reject(JoinCount count, SparseExample impression, String reason) {
        progress.count(count);
        effects.reject(new DeadLetter(impression.id(), reason, ""));
    }
}
