package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.time.Duration;
import java.time.Instant;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Finds the {@link Seam} by looking for the last records of the files in each partition. A time alone would lose or repeat those that came out of order. */
final class SeamSearch {
    private static final Duration PATIENCE = Duration.ofMinutes(1);
    private static final Duration POLL = Duration.ofMillis(200);
    private static final int PROBED_RECORDS = 101;
    /** After so many records in a row that are later than the files, no more are looked for. */
    private static final int RECORDS_PAST_THE_END = 10_000;

    private static final int RECORDS_TO_DOUBT = 50;
    private static final long LEAST_GAP_MILLIS = 1000;
    /** A gap is a pause of so many times the longest that the files have near their end. */
    private static final int PAUSES_IN_A_GAP = 3;

    private final FileTail tail;
    private final String path;
    private final KafkaTopic topic;
    private final KafkaRecords records;
    private final Backfill.Rules rules;

    /** Of the topic's records whose times lie well within the files. */
    private long within;

    private long lacking;
    /** The times of the first records that the files lack, in each partition. */
    private final LongArrayList nextTimes = new LongArrayList();

    private boolean overlaps;

    SeamSearch(FileTail tail, String path, KafkaTopic topic, Intake marks, Backfill.Rules rules) {
        this.tail = tail;
        this.path = path;
        this.topic = topic;
        this.rules = rules;
        records = new KafkaRecords(topic, marks, null);
    }

    Seam find() {
        try (KafkaConsumer<byte[], byte[]> consumer = KafkaSample.consumerOf(topic)) {
            int count = consumer.partitionsFor(topic.name(), PATIENCE).size();
            List<Partition> partitions = IntStream.range(0, count)
                    .mapToObj(number -> new Partition(consumer, new TopicPartition(topic.name(), number)))
                    .toList();
            partitions.forEach(Partition::search);
            if (lacking >= RECORDS_TO_DOUBT && 2 * lacking > within) {
                throw new BadInputException(String.format(
                        Locale.ROOT,
                        "%s and the topic %s overlap in time, but %,d of the topic's %,d records there are not in the files. They would be learned twice if they are only spelled in another way. Export the same %s, or end the files where the topic starts.",
                        path,
                        topic.name(),
                        lacking,
                        within,
                        rules.byId() ? "ids" : "columns and times"));
            }
            requireNoGap(partitions);
            long time = nextTimes.longStream().reduce(tail.end, Math::min);
            return new Seam(
                    time,
                    partitions.stream().mapToLong(partition -> partition.start).toArray(),
                    partitions.stream().map(partition -> partition.skipped).toArray(BitSet[]::new));
        }
    }

    /** A partition that has lost nothing may have been quiet for any time, but the topic as a whole must begin in time. */
    private void requireNoGap(List<Partition> partitions) {
        if (!overlaps) {
            partitions.stream()
                    .filter(partition -> partition.firstTime != Long.MAX_VALUE)
                    .min(Comparator.comparingLong(partition -> partition.firstTime))
                    .ifPresent(earliest -> requireNoGap(earliest, 1));
        }
        for (Partition partition : partitions) {
            if (partition.beginning > 0 && partition.lastMatch < 0 && partition.firstTime != Long.MAX_VALUE) {
                requireNoGap(partition, partitions.size());
            }
        }
    }

    private void requireNoGap(Partition partition, int sharedBy) {
        long allowed = rules.largestGap() != null
                ? rules.largestGap().toMillis()
                : Math.max(LEAST_GAP_MILLIS, tail.longestPause * PAUSES_IN_A_GAP * sharedBy);
        if (partition.firstTime - tail.end > allowed) {
            throw new BadInputException(String.format(
                    Locale.ROOT,
                    "There is a gap: %s ends at %s, and %s begins at %s. Export the files up to then. If the gap is to stay, allow it with `backfill-gap` %ds.",
                    path,
                    Instant.ofEpochMilli(tail.end),
                    (sharedBy > 1 ? "partition " + partition.id.partition() + " of " : "") + "the topic "
                            + topic.name(),
                    Instant.ofEpochMilli(partition.firstTime),
                    (partition.firstTime - tail.end) / 1000 + 1));
        }
    }

    private interface Visitor {
        boolean wantsMore(long offset, Arrival arrival);
    }

    private final class Partition {
        private final KafkaConsumer<byte[], byte[]> consumer;
        private final TopicPartition id;
        private final long beginning;
        private final long end;

        /** The earliest of its first records. */
        private long firstTime = Long.MAX_VALUE;

        private long lastMatch = -1;
        private long lastOld = -1;
        private int pastTheEnd;
        /** The records that the files lack: their offsets, and their times. */
        private final LongArrayList offsets = new LongArrayList();

        private final LongArrayList times = new LongArrayList();

        private long start;
        private final BitSet skipped = new BitSet();

        Partition(KafkaConsumer<byte[], byte[]> consumer, TopicPartition id) {
            this.consumer = consumer;
            this.id = id;
            beginning = consumer.beginningOffsets(List.of(id), PATIENCE).getOrDefault(id, 0L);
            end = consumer.endOffsets(List.of(id), PATIENCE).getOrDefault(id, 0L);
        }

        void search() {
            consumer.assign(List.of(id));
            long[] first = timesAt(beginning);
            firstTime = first.length == 0 ? Long.MAX_VALUE : first[first.length / PROBED_RECORDS];
            long from = beginning;
            for (long to = end; to - from > RECORDS_PAST_THE_END; ) {
                long middle = from + (to - from) / 2;
                long[] found = timesAt(middle);
                if (found.length > 0
                        && found[found.length / 2]
                                < tail.start - rules.outOfOrder().toMillis()) {
                    from = middle;
                } else {
                    to = middle;
                }
            }
            read(from, this::take);
            // Up to its last match, what is older than the tail is in the files too. Later on it is a straggler.
            long last = Math.max(from - 1, lastMatch >= 0 ? lastMatch : lastOld);
            start = Math.min(last + 1, offsets.isEmpty() ? Long.MAX_VALUE : offsets.getLong(0));
            skipped.set(0, Math.toIntExact(last + 1 - start));
            offsets.forEach(offset -> {
                if (offset <= last) {
                    skipped.clear((int) (offset - start));
                }
            });
            nextTimes.addAll(times);
            overlaps |= lastMatch >= 0;
        }

        private boolean take(long offset, Arrival arrival) {
            long time = arrival.time();
            boolean isWithin =
                    time >= tail.start && time < tail.end - rules.outOfOrder().toMillis();
            within += isWithin ? 1 : 0;
            if (tail.take(RecordMarks.markOf(arrival))) {
                lastMatch = offset;
                pastTheEnd = 0;
            } else if (time < tail.start) {
                lastOld = offset;
            } else {
                lacking += isWithin ? 1 : 0;
                offsets.add(offset);
                times.add(time);
                pastTheEnd = time > tail.end + rules.outOfOrder().toMillis() ? pastTheEnd + 1 : pastTheEnd;
            }
            return pastTheEnd < RECORDS_PAST_THE_END;
        }

        /** Sorted. */
        private long[] timesAt(long offset) {
            LongArrayList found = new LongArrayList();
            read(offset, (unused, arrival) -> found.add(arrival.time()) && found.size() < PROBED_RECORDS);
            return found.longStream().sorted().toArray();
        }

        private void read(long from, Visitor visitor) {
            consumer.seek(id, from);
            long quietSince = System.nanoTime();
            while (consumer.position(id, PATIENCE) < end) {
                long before = consumer.position(id, PATIENCE);
                for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                    Arrival arrival = records.read(record).orElse(Arrival.CAUGHT_UP);
                    if (arrival.isEvent() && !visitor.wantsMore(record.offset(), arrival)) {
                        return;
                    }
                }
                if (consumer.position(id, PATIENCE) > before) {
                    quietSince = System.nanoTime();
                } else if (System.nanoTime() - quietSince > PATIENCE.toNanos()) {
                    throw new BadInputException(topic + " has stopped answering.");
                }
            }
        }
    }
}
