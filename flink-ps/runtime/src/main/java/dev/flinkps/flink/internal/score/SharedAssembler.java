package dev.flinkps.flink.internal.score;

import dev.flinkps.flink.internal.task.Fatal;
import dev.flinkps.flink.internal.task.MetricGroups;
import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.publish.ModelVersion;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.metrics.MetricGroup;

/** A share in the one assembler that a process has for a job's source of versions. The last share to close removes it. */
public final class SharedAssembler implements AutoCloseable {
    private record Key(JobID job, String source) {}

    private static final class Entry {
        final Assembler<ModelVersion> assembler;
        final AutoCloseable follower;
        int shares;

        Entry(Assembler<ModelVersion> assembler, Function<Assembler<ModelVersion>, AutoCloseable> follow) {
            this.assembler = assembler;
            follower = follow.apply(assembler);
        }
    }

    private static final Map<Key, Entry> OPEN = new HashMap<>();

    private final Key key;
    private final Entry entry;

    /** For versions that tasks of this job hand in. */
    public SharedAssembler(RuntimeContext context, String loop) {
        this(context, "loop " + loop, Assembler.NEWEST, assembler -> () -> {});
    }

    SharedAssembler(
            RuntimeContext context,
            String source,
            long pinned,
            Function<Assembler<ModelVersion>, AutoCloseable> follow) {
        key = new Key(context.getJobInfo().getJobId(), source);
        synchronized (OPEN) {
            entry = OPEN.computeIfAbsent(key, unused -> new Entry(Access.assembler(pinned), follow));
            entry.shares++;
        }
    }

    public Assembler<ModelVersion> get() {
        return entry.assembler;
    }

    void showIn(MetricGroup operator) {
        MetricGroup group = MetricGroups.of(operator);
        group.gauge("version", () -> get().current().map(ModelVersion::number).orElse(0L));
        group.gauge("versionProblems", get()::problems);
        group.gauge("versionBytes", get()::bytesReceived);
    }

    /** Waits for a first version. Only an interrupt, as when the task is cancelled, ends that. */
    ModelVersion await() throws InterruptedException {
        while (get().current().isEmpty()) {
            Fatal.ifBadInput(get()::checkPinned);
            Thread.sleep(10);
        }
        return get().current().orElseThrow();
    }

    @Override
    public void close() throws IOException {
        synchronized (OPEN) {
            if (--entry.shares > 0) {
                return;
            }
            OPEN.remove(key);
        }
        try {
            entry.follower.close();
        } catch (Exception e) {
            throw new IOException(e);
        }
    }
}
