package dev.flinkps.flink.internal;

import static java.util.Objects.requireNonNull;

import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.Scorer;
import java.io.IOException;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.java.tuple.Tuple2;
import org.jspecify.annotations.Nullable;

/** Scores with the newest version that its process has from a source outside the job. */
public final class FollowingScorer<I, P> extends RichMapFunction<I, Tuple2<Long, P>> {
    private static final long serialVersionUID = 1L;

    private final VersionSource source;
    private final Scorer<I, P> scorer;
    private transient @Nullable SharedAssembler versions;

    public FollowingScorer(VersionSource source, Scorer<I, P> scorer) {
        this.source = source;
        this.scorer = scorer;
    }

    @Override
    public void open(OpenContext context) {
        Fatal.ifBadInput(() -> versions =
                new SharedAssembler(getRuntimeContext(), source.toString(), source.pinned(), source::follow));
        requireNonNull(versions).showIn(getRuntimeContext().getMetricGroup());
    }

    @Override
    public Tuple2<Long, P> map(I input) throws InterruptedException {
        ModelVersion version = requireNonNull(versions).await();
        return Tuple2.of(version.number(), scorer.score(input, version));
    }

    @Override
    public void close() throws IOException {
        if (versions != null) {
            versions.close();
        }
    }
}
