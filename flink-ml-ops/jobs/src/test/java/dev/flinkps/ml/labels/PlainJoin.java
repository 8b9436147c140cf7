package dev.flinkps.ml.labels;

import dev.flinkps.ml.data.Label;
import dev.flinkps.ml.data.SparseExample;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/** The rules of the join in their simplest form: an object for each id, all of which are looked at whenever anything happens. */
final class PlainJoin {
    private static final class Id {
        SparseExample impression;
        long time;
        boolean closed;
        Label label;
        long labelTime;
    }

    final List<Closed> closed = new ArrayList<>();
    final List<String> letters = new ArrayList<>();
    final JoinCounts counts = new JoinCounts();
    long clashes;
    private final Map<String, Id> ids = new HashMap<>();
    private final long window;
    private final long memory;
    private long clock = Long.MIN_VALUE;

    PlainJoin(long window, long memory) {
        this.window = window;
        this.memory = memory;
    }

    void show(SparseExample impression, long time) {
        Id known = ids.getOrDefault(impression.id(), new Id());
        if (known.impression != null) {
            counts.count(JoinCount.REPEATED_IMPRESSIONS);
            clashes += !known.closed && known.impression.key(0) != impression.key(0) ? 1 : 0;
        } else if (clock >= time + 2 * window) {
            reject(JoinCount.LATE_IMPRESSIONS, impression.id() + " late impression");
            return;
        } else {
            counts.count(JoinCount.IMPRESSIONS);
        }
        if (known.impression == null || (!known.closed && time < known.time)) {
            known.impression = impression;
            known.time = time;
            ids.put(impression.id(), known);
            passes(clock);
        }
    }

    void label(String id, float value, long time) {
        Id known = ids.computeIfAbsent(id, unused -> new Id());
        Label label = new Label(id, value, id + "@" + time, "");
        if (known.label != null) {
            counts.count(JoinCount.REPEATED_LABELS);
        } else if (known.closed) {
            reject(JoinCount.LATE_LABELS, label.origin() + " late label");
        }
        if (known.label == null || Known.beats(label, time, known.label, known.labelTime)) {
            known.label = label;
            known.labelTime = time;
            passes(clock);
        }
    }

    void passes(long time) {
        clock = time;
        for (Iterator<Id> all = ids.values().iterator(); all.hasNext(); ) {
            Id known = all.next();
            if (known.impression == null) {
                if (clock >= known.labelTime + 2 * window) {
                    reject(JoinCount.UNMATCHED_LABELS, known.label.origin() + " unmatched label");
                    all.remove();
                }
                continue;
            }
            if (!known.closed && clock >= known.time + window) {
                close(known);
            }
            if (clock >= known.time + memory) {
                all.remove();
            }
        }
    }

    private void close(Id known) {
        known.closed = true;
        boolean matches = known.label != null && known.labelTime <= known.time + window;
        if (known.label != null && !matches) {
            reject(JoinCount.LATE_LABELS, known.label.origin() + " late label");
        } else if (matches && known.labelTime < known.time - window) {
            counts.count(JoinCount.EARLY_LABELS);
        }
        closed.add(new Closed(known.impression.withLabel(matches ? known.label.value() : 0), known.time, clock));
    }

    private void reject(JoinCount count, String letter) {
        counts.count(count);
        letters.add(letter);
    }
}
