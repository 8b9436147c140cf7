package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.reader.InputFiles;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrays;
import java.io.IOException;

/** The {@linkplain RecordMarks marks} of the latest records in some files, which a topic may have too. */
final class FileTail {
    private static final int MOST_RECORDS = 2_000_000;
    private static final int TELLING_RECORDS = 10_000;
    /** So many of the latest records may have wrong dates, but no more than one in a hundred. */
    private static final int MOST_STRAYS = 50;

    private static final int USUAL_STEPS_IN_A_LEAP = 1000;
    private static final long LEAP_MILLIS = 600_000;

    private long[] times = new long[1024];
    private long[] marks = new long[1024];
    private int size;
    private final Long2IntOpenHashMap unmatched = new Long2IntOpenHashMap();

    /** The time from which it has all of the files' records. */
    long start = Long.MIN_VALUE;
    /** The time at which the files end. */
    long end;
    /** The longest pause between two of the last records. */
    long longestPause;

    private FileTail() {}

    static FileTail of(String path, Intake marks, boolean skipsBadLines) throws IOException {
        FileTail tail = new FileTail();
        InputFiles files = InputFiles.list(path);
        for (int file = 0; file < files.count(); file++) {
            RecordFile.Stored stored = files.stored(file);
            Intake.Decoder decoder = marks.open();
            try (Records records = RecordFile.of(stored, marks.format()).open(0, 0)) {
                while (records.next()) {
                    Arrival arrival =
                            decoder.arrivalOf(RawRecord.at(records, stored)).orElse(Arrival.CAUGHT_UP);
                    DeadLetter letter = arrival.deadLetter();
                    if (arrival.isEvent()) {
                        tail.add(arrival.time(), RecordMarks.markOf(arrival));
                    } else if (letter != null && !skipsBadLines) {
                        throw FeedClock.refusal(letter, " Call `skippingBadLines()` to count and skip such lines.");
                    }
                }
            }
        }
        if (tail.size == 0) {
            throw new BadInputException(path + " has no record with a time.");
        }
        tail.finish();
        return tail;
    }

    private void add(long time, long mark) {
        if (size == 2 * MOST_RECORDS) {
            LongArrays.radixSort(times, marks, 0, size);
            System.arraycopy(times, MOST_RECORDS, times, 0, MOST_RECORDS);
            System.arraycopy(marks, MOST_RECORDS, marks, 0, MOST_RECORDS);
            size = MOST_RECORDS;
            start = times[0] + 1;
        }
        if (time >= start) {
            times = LongArrays.grow(times, size + 1);
            marks = LongArrays.grow(marks, size + 1);
            times[size] = time;
            marks[size++] = mark;
        }
    }

    private void finish() {
        LongArrays.radixSort(times, marks, 0, size);
        start = Math.max(start, times[0]);
        int sure = size - 1 - Math.min(MOST_STRAYS, size / 100);
        int first = Math.max(0, sure - TELLING_RECORDS);
        // The earliest records may have wrong dates too.
        first += (sure - first) / 100;
        for (int at = first; at < sure; at++) {
            longestPause = Math.max(longestPause, times[at + 1] - times[at]);
        }
        long leap = Math.max(
                Math.max(LEAP_MILLIS, 2 * longestPause),
                USUAL_STEPS_IN_A_LEAP * (times[sure] - times[first]) / Math.max(1, sure - first));
        int last = sure;
        while (last + 1 < size && times[last + 1] - times[last] <= leap) {
            last++;
        }
        end = times[last];
        for (int at = 0; at < size; at++) {
            unmatched.addTo(marks[at], 1);
        }
    }

    /** Whether the files have a record with this mark that no earlier call has taken. */
    boolean take(long mark) {
        boolean has = unmatched.get(mark) > 0;
        if (has) {
            unmatched.addTo(mark, -1);
        }
        return has;
    }
}
