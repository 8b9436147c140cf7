package dev.flinkps.internal.publish;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * Joins the servers' parts into commits, and holds each until a checkpoint has made it safe. What a failure loses here, the full
 * version that follows a restore makes up for, unless the job was ending.
 */
public final class Committer {
    /** What one server has sent of a version. Server 0 knows the progress and the gate on a metric. A judge's part is numbered after the last server's. */
    public record Part(int server, int servers, Commit content) {}

    private record Covered(long checkpoint, Commit commit) {}

    private final Map<VersionId, TreeMap<Integer, Commit>> incomplete = new HashMap<>();
    private final List<Commit> whole = new ArrayList<>();
    private final ArrayDeque<Covered> covered = new ArrayDeque<>();

    private final int judges;
    private final UnaryOperator<Commit> referee;

    public Committer() {
        this(0, UnaryOperator.identity());
    }

    /**
     * @param judges how many parts each version has beside the servers'
     * @param referee has the last word on each version as it becomes whole, and so before the barrier that covers it
     */
    public Committer(int judges, UnaryOperator<Commit> referee) {
        this.judges = judges;
        this.referee = referee;
    }

    public void add(Part part) {
        TreeMap<Integer, Commit> parts = incomplete.computeIfAbsent(part.content.id(), unused -> new TreeMap<>());
        parts.put(part.server, part.content);
        if (parts.size() == part.servers + judges) {
            incomplete.remove(part.content.id());
            whole.add(referee.apply(parts.values().stream().reduce(Commit::plus).orElseThrow()));
        }
    }

    /** The versions that are whole now lie before this checkpoint's barrier on every server. */
    public void onBarrier(long checkpoint) {
        whole.forEach(commit -> covered.add(new Covered(checkpoint, commit)));
        whole.clear();
    }

    /** Those that the latest barrier covers, and that are not committed yet. */
    public List<Commit> uncommitted() {
        return covered.stream().map(Covered::commit).toList();
    }

    /** A notice may never come, so each also stands for the earlier ones. */
    public List<Commit> onComplete(long checkpoint) {
        List<Commit> safe = new ArrayList<>();
        while (!covered.isEmpty() && covered.element().checkpoint <= checkpoint) {
            safe.add(covered.remove().commit);
        }
        return safe;
    }

    /** For a job that takes no checkpoints. */
    public List<Commit> releaseAll() {
        onBarrier(0);
        return onComplete(Long.MAX_VALUE);
    }
}
