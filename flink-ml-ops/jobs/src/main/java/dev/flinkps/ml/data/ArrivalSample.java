package dev.flinkps.ml.data;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The first examples or labels of a stream, in bounded memory. */
final class ArrivalSample {
    private static final int MOST_EXAMPLES = 50_000;
    private static final int MOST_FEATURES = 1 << 19;
    private static final int MOST_LABELS = 200_000;

    final List<Arrival> events = new ArrayList<>();

    @Nullable
    DeadLetter firstLetter;

    int letters;
    private int examples;
    private long features;
    private int mostExamples = MOST_EXAMPLES;

    static ArrivalSample untilFirstExample() {
        ArrivalSample sample = new ArrivalSample();
        sample.mostExamples = 1;
        return sample;
    }

    static ArrivalSample of(List<RecordFile.Stored> files, Intake intake) throws IOException {
        ArrivalSample sample = new ArrivalSample();
        for (int i = 0; i < files.size(); i++) {
            RecordFile.Stored file = files.get(i);
            try (Records records = RecordFile.of(file, intake.format()).open(0, 0)) {
                Intake.Decoder decoder = intake.open();
                for (int before = sample.letters;
                        sample.letters - before < MOST_EXAMPLES
                                && !sample.hasReached((i + 1.0) / files.size())
                                && records.next(); ) {
                    decoder.arrivalOf(RawRecord.at(records, file)).ifPresent(sample::add);
                }
            } catch (BadInputException e) {
                sample.add(Arrival.of(new DeadLetter(file.name(), String.valueOf(e.getMessage()), "")));
            }
        }
        return sample;
    }

    /** Whether it is filled to this share, from 0 to 1. */
    boolean hasReached(double share) {
        return examples >= mostExamples * share
                || features >= MOST_FEATURES * share
                || events.size() >= MOST_LABELS * share;
    }

    void add(Arrival arrival) {
        SparseExample example = arrival.example();
        Label label = arrival.label();
        if (example != null) {
            events.add(arrival);
            examples++;
            features += example.size();
        } else if (label != null) {
            events.add(new Arrival(null, new Label(label.id(), label.value(), "", ""), null, arrival.time()));
        } else if (arrival.deadLetter() != null && letters++ == 0) {
            firstLetter = arrival.deadLetter();
        }
    }

    /** It is no refusal, since readable records may yet arrive. */
    void warnIfUnreadable(Consumer<String> warnings) {
        if (events.isEmpty() && firstLetter != null) {
            warnings.accept("None of the first records can be read, so they become dead letters. The first is "
                    + firstLetter.origin() + ": " + firstLetter.reason());
        }
    }

    List<SparseExample> examples() {
        return events.stream().map(event -> requireNonNull(event.example())).toList();
    }
}
