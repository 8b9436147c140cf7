package dev.flinkps.flink;

import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.kafka.SegmentTopic;
import dev.flinkps.internal.lookup.FollowedRows;
import dev.flinkps.internal.lookup.SegmentFolder;
import dev.flinkps.publish.LookupTable;
import dev.flinkps.publish.LookupWriter;
import java.io.IOException;
import java.util.Map;

/** Reads and writes {@link LookupTable}s on any of Flink's file systems, and in Kafka. A place takes one writer at a time. */
public final class Lookups {
    private Lookups() {}

    /** Reads what the folder holds now. */
    public static LookupTable open(String folder) throws IOException {
        return LookupTable.of(FlinkFolder.of(folder), false);
    }

    /** Likewise, and then looks for changes on a thread of its own. */
    public static LookupTable following(String folder) throws IOException {
        return LookupTable.of(FlinkFolder.of(folder), true);
    }

    /** Has no time until it has read all rows from the topic. */
    public static LookupTable following(KafkaTopic topic) {
        FollowedRows rows = new FollowedRows();
        return new LookupTable(rows, SegmentTopic.follow(topic.address(), rows));
    }

    public static LookupWriter writer(String folder, Map<String, String> properties) throws IOException {
        return new LookupWriter(new SegmentFolder(FlinkFolder.of(folder)), properties);
    }

    /** The topic must exist, and must not be compacted. */
    public static LookupWriter writer(KafkaTopic topic, Map<String, String> properties) throws IOException {
        return new LookupWriter(new SegmentTopic(topic.address()), properties);
    }
}
