package dev.flinkps.ml.data;

import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.events.Event;
import dev.flinkps.ml.internal.events.EventReader;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.NewColumns;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.roll.CrossedCells;
import dev.flinkps.ml.internal.roll.EventEntry;
import dev.flinkps.ml.internal.roll.IdRules;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.table.Keys;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/**
 * Takes each record as an event, with an example that is yet to get its features.
 *
 * @param ofJoin where an impression has its id, if its labels come later
 */
record EventIntake(
        Format format,
        StreamSettings settings,
        IdRules rules,
        @Nullable EventColumns ofJoin,
        boolean standAlone) implements Intake {
    @Override
    public Decoder open() {
        return new Reader();
    }

    @Override
    public Intake as(String formatName) {
        return new EventIntake(format.with(FORMAT, formatName), settings, rules, ofJoin, false);
    }

    /** Takes the labels above 0 of one head's feed, or if no feature needs them only follows their time. */
    record OfLabels(Intake labels, int head, boolean areNeeded) implements Intake {
        @Override
        public Format format() {
            return labels.format();
        }

        @Override
        public Intake as(String formatName) {
            return new OfLabels(labels.as(formatName), head, areNeeded);
        }

        @Override
        public Decoder open() {
            Decoder decoder = labels.open();
            EventEntry entries = new EventEntry();
            return record -> {
                Arrival arrival = decoder.read(record);
                if (arrival == null) {
                    // The join reads the same feed, and counts what is left out.
                    return new Arrival(null, null, null, Arrival.NO_TIME);
                }
                Label label = requireNonNull(arrival.label());
                try {
                    byte[] entry = areNeeded && label.value() > 0
                            ? entries.ofLabel(label.id(), head, label.value(), arrival.time())
                            : new byte[0];
                    return new Arrival(null, null, null, entry, arrival.time());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            };
        }
    }

    private final class Reader implements Decoder {
        private final FeaturePlan plan = new FeaturePlan(format);
        private final EventReader events = new EventReader(plan);
        private final CrossedCells crossed = new CrossedCells(format);
        private final ExampleLink examples = ExampleLink.forState(format, standAlone);
        private final EventEntry entries = new EventEntry();
        private final NewColumns news = new NewColumns(format);
        private final boolean hasIds = ofJoin != null || format.has(ID);

        @Override
        public @Nullable Arrival read(RawRecord record) throws BadLine {
            ParsedRecord parsed = record.content().parse();
            if (parsed == null) {
                return null;
            }
            SparseExample example = SparseExample.of(parsed);
            ExampleIntake.requireModest(example, settings.largest);
            TableRow row = requireNonNull(parsed.row);
            events.requireNoFeatureIn(row);
            Event event = events.read(parsed, ofJoin != null);
            String id = ofJoin == null ? example.id() : ofJoin.idOf(record, example.cells(), example.id());
            // A negative that is left out is an event all the same.
            boolean isLearned = settings.negativeRate >= 1
                    || Negatives.keeps(example, Keys.of(record.origin().get()), settings.negativeRate);
            try {
                DataOutput out = entries.begin(event, rules.identityOf(hasIds ? id : "", events, row), isLearned);
                if (isLearned) {
                    examples.write(
                            example.withId(id.isEmpty() ? record.key().get().orElseGet(record.origin()) : id), out);
                    crossed.write(row, out);
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            return new Arrival(null, null, null, entries.finish(), event.time()).counting(news.in(parsed));
        }
    }
}
