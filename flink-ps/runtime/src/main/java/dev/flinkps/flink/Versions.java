package dev.flinkps.flink;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.graph.VersionGraph;
import dev.flinkps.flink.internal.kafka.TopicAdmin;
import dev.flinkps.flink.internal.publish.DirectoryDestination;
import dev.flinkps.flink.internal.publish.KafkaDestination;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.publish.Retention;
import dev.flinkps.publish.Publishing;
import dev.flinkps.publish.Scorer;
import java.io.IOException;
import java.time.Duration;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;

/**
 * The versions that a loop publishes. With checkpointing on, their rows travel at once, and readers see them when a
 * checkpoint has made them safe. Give each destination once.
 */
public final class Versions {
    private final VersionGraph graph;

    Versions(VersionGraph graph) {
        this.graph = graph;
    }

    /**
     * Publishes to a directory on any of Flink's file systems. One with another run's versions is refused, unless the
     * loop may overwrite; numbering then goes on from there.
     *
     * @param keep how many of the newest versions stay there, and of the newest that have passed, beside those that they build on
     */
    public Versions toDirectory(String location, int keep) throws IOException {
        return toDirectory(location, keep, Duration.ZERO);
    }

    /**
     * As {@link #toDirectory(String, int)}, and also keeps older versions that have passed, to {@linkplain Models#rollBack go back to}: one
     * for each minute of the last 15, one for each hour of the last two days, and one for each day before. Each is a full copy.
     *
     * @param keepFor how far they reach back from the newest version
     */
    public Versions toDirectory(String location, int keep, Duration keepFor) throws IOException {
        Check.that(!keepFor.isNegative(), "the time to keep versions for must not be negative, but is " + keepFor);
        Retention retention = new Retention(Check.between("the versions to keep", keep, 1, 100_000), keepFor);
        graph.add(new DirectoryDestination(FlinkFolder.locationOf(location), retention));
        return this;
    }

    /** Publishes to the first partition of a topic. Use {@link Publishing#withFullEvery}, so that the topic always holds a full version.
     * A compacted topic is refused. */
    public Versions toKafka(KafkaTopic topic) throws IOException, InterruptedException {
        try {
            topic.createIfMissing();
            TopicAdmin.requireUncompacted(topic.address());
        } catch (BadInputException e) {
            Recovery.refuseIfNew(graph.env(), e);
        }
        graph.add("kafka", new KafkaDestination(topic.address()));
        return this;
    }

    /**
     * Scores a stream in this job, beside the workers and at their parallelism. Each process receives a version once.
     * Inputs that come before the first version, also after a restore, wait in state; more than a million fail the job.
     * The loop does not end before these inputs have, since after a restore the model comes from its servers.
     *
     * @return the number of the version that made each prediction, and the prediction
     */
    public <I, P> SingleOutputStreamOperator<Tuple2<Long, P>> score(
            String name, DataStream<I> inputs, Scorer<I, P> scorer, TypeInformation<P> type) {
        return graph.score(name, inputs, scorer, type);
    }
}
