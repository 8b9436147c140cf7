package dev.flinkps.flink.internal.score;

import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.kafka.TopicAddress;
import dev.flinkps.flink.internal.kafka.VersionTopic;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.DirectoryFollower;
import dev.flinkps.internal.publish.Poller;
import dev.flinkps.publish.ModelVersion;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;

/** Where a scoring job finds versions. */
public sealed interface VersionSource extends Serializable {
    long pinned();

    VersionSource pinnedTo(long version);

    /** Feeds the assembler until it is closed. */
    AutoCloseable follow(Assembler<ModelVersion> assembler);

    record Directory(String location, @Override long pinned) implements VersionSource {
        private static final int POLL_MILLIS = 1000;

        @Override
        public VersionSource pinnedTo(long version) {
            return new Directory(location, version);
        }

        @Override
        public AutoCloseable follow(Assembler<ModelVersion> assembler) {
            DirectoryFollower follower = new DirectoryFollower(FlinkFolder.of(location), assembler);
            if (pinned == Assembler.NEWEST) {
                return new Poller(location, follower, POLL_MILLIS, assembler::report);
            }
            try {
                follower.loadPinned(pinned);
                return () -> {};
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    record Topic(TopicAddress topic, @Override long pinned) implements VersionSource {
        @Override
        public VersionSource pinnedTo(long version) {
            return new Topic(topic, version);
        }

        @Override
        public AutoCloseable follow(Assembler<ModelVersion> assembler) {
            return VersionTopic.follow(topic, assembler);
        }
    }
}
