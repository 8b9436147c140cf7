package dev.flinkps.flink;

import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.score.FollowingScorer;
import dev.flinkps.flink.internal.score.VersionSource;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.publish.Scorer;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;

/** Scores a stream with the versions that another job publishes. All subtasks of a process share one copy. Immutable. */
public final class Scoring {
    private final VersionSource source;

    private Scoring(VersionSource source) {
        this.source = source;
    }

    /** Follows a directory on any of Flink's file systems. */
    public static Scoring fromDirectory(String location) {
        return new Scoring(new VersionSource.Directory(FlinkFolder.locationOf(location), Assembler.NEWEST));
    }

    /** Follows a topic from its start. */
    public static Scoring fromKafka(KafkaTopic topic) {
        return new Scoring(new VersionSource.Topic(topic.address(), Assembler.NEWEST));
    }

    /** Stays with one version, even one that a gate held back. The directory or topic must have it at every restart. */
    public Scoring pinnedTo(long version) {
        Check.that(version >= 1, "versions are numbered from 1, but got " + version);
        return new Scoring(source.pinnedTo(version));
    }

    /**
     * Adds the operator, with the name as its uid. Until a first version is whole, up to 100,000 inputs of each subtask wait in state, and further ones are held up.
     *
     * @return the number of the version that made each prediction, and the prediction
     */
    public <I, P> SingleOutputStreamOperator<Tuple2<Long, P>> score(
            String name, DataStream<I> inputs, Scorer<I, P> scorer, TypeInformation<P> type) {
        TypeSerializer<I> serializer =
                inputs.getType().createSerializer(inputs.getExecutionConfig().getSerializerConfig());
        SingleOutputStreamOperator<Tuple2<Long, P>> scored = inputs.transform(
                name,
                Types.<Tuple2<Long, P>>TUPLE(Types.LONG, type),
                new FollowingScorer<>(source, inputs.getExecutionEnvironment().clean(scorer), serializer));
        ((PhysicalTransformation<?>) scored.getTransformation()).setChainingStrategy(ChainingStrategy.ALWAYS);
        return scored.uid(name);
    }
}
