package dev.flinkps.ml.internal.settling;

import dev.flinkps.ml.data.SparseExample;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;

/** As much of the training data as the defaults depend on. */
public interface TrainingData {
    /** A trial of rates takes more of them. */
    FirstExamples first(boolean forTrial) throws IOException;

    /** The number of examples, or any number from {@code enough} on if there are so many. Empty for a stream. */
    OptionalLong count(long enough) throws IOException;

    /** Whether it can be read more than once. */
    boolean isBounded();

    static TrainingData ofStream(List<SparseExample> sample) {
        return new TrainingData() {
            @Override
            public FirstExamples first(boolean forTrial) {
                return FirstExamples.ofStream(sample);
            }

            @Override
            public OptionalLong count(long enough) {
                return OptionalLong.empty();
            }

            @Override
            public boolean isBounded() {
                return false;
            }
        };
    }
}
