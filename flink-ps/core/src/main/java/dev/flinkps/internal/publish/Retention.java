package dev.flinkps.internal.publish;

import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Which versions a directory keeps: the newest, and older ones that have passed at ever wider steps, since each takes a copy of the model.
 *
 * @param count of the newest, and also of the newest that have passed
 * @param time how far back from the newest version the older ones reach
 */
public record Retention(int count, Duration time) implements Serializable {
    private static final Duration BY_MINUTE = Duration.ofMinutes(15);
    private static final Duration BY_HOUR = Duration.ofDays(2);

    /** A minute, an hour or a day since 1970. */
    private record Step(Duration length, long index) {}

    /** The versions that stay by their count. */
    Set<Commit> newestAmong(List<Commit> oldestFirst) {
        Set<Commit> kept = new HashSet<>(lastOf(oldestFirst));
        kept.addAll(
                lastOf(oldestFirst.stream().filter(commit -> !commit.heldBack()).toList()));
        return kept;
    }

    private List<Commit> lastOf(List<Commit> commits) {
        return commits.subList(Math.max(0, commits.size() - count), commits.size());
    }

    /** The first that passed in each step, oldest first. A job's own versions tell the time, so nothing expires while it is idle. */
    List<Commit> landmarksAmong(List<Commit> oldestFirst) {
        long now = oldestFirst.stream().mapToLong(Commit::cutMillis).max().orElse(0);
        Set<Step> taken = new HashSet<>();
        List<Commit> landmarks = new ArrayList<>();
        for (Commit commit : oldestFirst) {
            Duration age = Duration.ofMillis(now - commit.cutMillis());
            Duration step = age.compareTo(BY_MINUTE) < 0
                    ? Duration.ofMinutes(1)
                    : age.compareTo(BY_HOUR) < 0 ? Duration.ofHours(1) : Duration.ofDays(1);
            if (!commit.heldBack()
                    && commit.cutMillis() > 0
                    && age.compareTo(time) < 0
                    && taken.add(new Step(step, commit.cutMillis() / step.toMillis()))) {
                landmarks.add(commit);
            }
        }
        return landmarks;
    }
}
