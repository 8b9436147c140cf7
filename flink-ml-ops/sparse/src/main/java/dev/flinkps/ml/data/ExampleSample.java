package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The first examples of a stream, in bounded memory, without those that will be dead letters. */
final class ExampleSample {
    private static final int MOST_EXAMPLES = 50_000;
    private static final int MOST_FEATURES = 1 << 19;

    final List<SparseExample> examples = new ArrayList<>();
    private long features;

    static List<SparseExample> of(List<RecordFile.Stored> files, RecordFormat format) throws IOException {
        ExampleSample sample = new ExampleSample();
        for (int i = 0; i < files.size(); i++) {
            try (Records records = RecordFile.of(files.get(i), format).open(0, 0)) {
                sample.fill(records, (i + 1.0) / files.size());
            } catch (BadInputException e) {
                // The file becomes a dead letter when it is read.
            }
        }
        return sample.examples;
    }

    private void fill(Records records, double share) throws IOException {
        for (int tried = 0; tried < MOST_EXAMPLES && !hasReached(share) && records.next(); tried++) {
            try {
                add(records.parse());
            } catch (BadLine e) {
                // So does the record.
            }
        }
    }

    /** Whether it is filled to this share, from 0 to 1. */
    boolean hasReached(double share) {
        return examples.size() >= MOST_EXAMPLES * share || features >= MOST_FEATURES * share;
    }

    void add(@Nullable SparseExample example) throws BadLine {
        if (example != null) {
            Arrival.requireModest(example, StreamSettings.DEFAULT.largest);
            examples.add(example);
            features += example.size();
        }
    }
}
