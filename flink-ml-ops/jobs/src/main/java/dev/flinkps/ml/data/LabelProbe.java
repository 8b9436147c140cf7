package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.reader.FileSample;
import dev.flinkps.ml.internal.reader.InputFiles;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import dev.flinkps.ml.internal.text.BadLine;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Samples labels from all over some files, and looks for long runs of one label among them. */
final class LabelProbe {
    private static final int SAMPLE = 1024;
    private static final int MOST_PLACES = 32;
    /** Scanning costs little beside parsing, but text that is compressed can only be scanned from its start. */
    private static final int TEXT_BYTES = 32 << 20;

    private static final int BINARY_ROWS = 1 << 16;
    /** Of the last records, so many are all parsed, since rare labels that were appended lie there. */
    private static final int TAIL = 32;

    /** The logarithm of the chance of a run in a random order, below which it is no accident. */
    private static final double IMPLAUSIBLE = -20;
    /** Shorter runs are normal where the records of one user or one minute stand together. */
    private static final double SHORTEST_RUN = 0.02;

    private static final double SHARE_IN_RUNS = 0.2;
    /** The end of the data weighs most in the model. */
    private static final double SHARE_IN_LAST_RUN = 0.05;

    /** A part of a file. */
    private record Place(RecordFile file, int part, int parts) {}

    /** Whether offsets count rows, and not bytes. */
    private final boolean byRows;

    private final FloatArrayList labels = new FloatArrayList();
    private boolean sawEnd;

    private LabelProbe(boolean byRows) {
        this.byRows = byRows;
    }

    /** With {@code numbers}, the labels are taken as those above the median and the others. */
    static LabelOrder of(InputFiles files, Format format, boolean numbers) throws IOException {
        LabelProbe probe = new LabelProbe(format.is(FormatKind.PARQUET) || format.is(FormatKind.AVRO));
        try {
            List<Place> places = placesIn(files, format);
            for (int i = 0; i < places.size(); i++) {
                probe.sample(places.get(i), places.size(), i == places.size() - 1);
            }
        } catch (BadInputException e) {
            // Training meets the same damage, and reports it or skips it as the user has chosen.
            probe.sawEnd = true;
        }
        float[] classes = probe.classes(numbers);
        return orderOf(classes, probe.sawEnd);
    }

    private static List<Place> placesIn(InputFiles files, Format format) throws IOException {
        List<RecordFile.Stored> chosen = FileSample.chosenFrom(files);
        List<Place> places = new ArrayList<>();
        for (RecordFile.Stored stored : chosen) {
            RecordFile file = RecordFile.of(stored, format.withLabels(format.labels()));
            int parts = file.parts();
            int count = Math.min(parts, Math.max(2, MOST_PLACES / 2 / chosen.size()));
            for (int i = 0; i < count; i++) {
                places.add(new Place(file, (int) ((long) i * (parts - 1) / Math.max(1, count - 1)), parts));
            }
        }
        return places;
    }

    /** Scans the place once to count its records, and once more to parse some at even steps. */
    private void sample(Place place, int places, boolean isLast) throws IOException {
        long reach =
                (byRows ? BINARY_ROWS : TEXT_BYTES) / (isLast ? Math.min(places, 3) : places == 1 ? 1 : 4 * places);
        long count = 0;
        try (Records records = open(place)) {
            long start = records.offset();
            while (records.offset() - start < reach && records.next()) {
                count++;
            }
            sawEnd = isLast && !records.next();
        }
        long step = Math.max(1, count * places / SAMPLE);
        try (Records records = open(place)) {
            for (long at = 0; at < count && records.next(); at++) {
                if (at % step == 0 || (sawEnd && at >= count - TAIL)) {
                    addLabelOf(records);
                }
            }
        }
    }

    private static Records open(Place place) throws IOException {
        return place.parts == 1 ? place.file.open(0, 0) : place.file.openPart(place.part, 0);
    }

    private void addLabelOf(Records records) {
        try {
            ParsedRecord example = records.parse();
            if (example != null && !Float.isNaN(example.label) && example.weight > 0) {
                labels.add(example.label);
            }
        } catch (BadLine e) {
            // It fails again, with its line number, when it is learned.
        }
    }

    private float[] classes(boolean numbers) {
        float[] sorted = labels.toFloatArray();
        float[] classes = sorted.clone();
        Arrays.sort(sorted);
        for (int i = 0; numbers && i < classes.length; i++) {
            float median = sorted[sorted.length / 2];
            // Where most labels are the largest one, none lies above the median.
            classes[i] = classes[i] > median || classes[i] == sorted[sorted.length - 1] ? 1 : 0;
        }
        return classes;
    }

    static LabelOrder orderOf(float[] classes, boolean sawEnd) {
        int size = classes.length;
        Map<Float, Integer> counts = new HashMap<>();
        for (float label : classes) {
            counts.merge(label, 1, Integer::sum);
        }
        if (counts.size() < 2) {
            return sawEnd || size == 0 ? LabelOrder.MIXED : LabelOrder.ONE_BLOCK;
        }
        Set<Float> inRuns = new HashSet<>();
        int covered = 0;
        int last = 0;
        for (int from = 0, to = 0; from < size; from = to) {
            while (to < size && classes[to] == classes[from]) {
                to++;
            }
            int length = to - from;
            int all = counts.getOrDefault(classes[from], 0);
            boolean isLong = length >= SHORTEST_RUN * size || 2 * length >= all;
            last = isLong && logChanceOfRun(length, all, size) < IMPLAUSIBLE ? length : 0;
            covered += last;
            if (last > 0) {
                inRuns.add(classes[from]);
            }
        }
        if (covered < SHARE_IN_RUNS * size && last < SHARE_IN_LAST_RUN * size) {
            return LabelOrder.MIXED;
        }
        return inRuns.size() > 1 ? LabelOrder.SORTED : LabelOrder.ONE_BLOCK;
    }

    /** That so many given places all have a label which {@code all} of the {@code size} places have. */
    private static double logChanceOfRun(int length, int all, int size) {
        double sum = 0;
        for (int i = 0; i < length; i++) {
            sum += StrictMath.log((double) (all - i) / (size - i));
        }
        return sum;
    }
}
