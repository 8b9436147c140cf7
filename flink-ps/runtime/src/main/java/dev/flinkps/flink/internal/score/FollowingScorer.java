package dev.flinkps.flink.internal.score;

import dev.flinkps.publish.Scorer;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Scores with the newest version that its process has from a source outside the job. */
public final class FollowingScorer<I, P> extends WaitingScorer<I, P>
        implements OneInputStreamOperator<I, Tuple2<Long, P>> {
    private static final long serialVersionUID = 1L;
    private static final int MOST_WAITING = 100_000;

    private final VersionSource source;

    public FollowingScorer(VersionSource source, Scorer<I, P> scorer, TypeSerializer<I> serializer) {
        super(scorer, serializer);
        this.source = source;
    }

    @Override
    SharedAssembler share() {
        return new SharedAssembler(getRuntimeContext(), source.toString(), source.pinned(), source::follow);
    }

    /** The version comes without this job's help, so it is safe to push back. */
    @Override
    void beforeWaiting(int others) throws InterruptedException {
        if (others >= MOST_WAITING) {
            versions().await();
        }
    }

    @Override
    public void processElement(StreamRecord<I> input) throws Exception {
        take(input);
    }
}
