package dev.flinkps.ml.data;

import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;

import dev.flinkps.ml.internal.cells.CellBlock;
import dev.flinkps.ml.internal.cells.CodedRow;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.NewColumns;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.table.Keys;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Takes each record as an example. One without an id gets its Kafka key, or else its origin. */
record ExampleIntake(@Override Format format, StreamSettings settings) implements Intake {
    private static final float LARGEST_WEIGHT = 1e6f;

    @Override
    public Decoder open() {
        NewColumns news = new NewColumns(format);
        return record -> read(record, news);
    }

    @Override
    public boolean isTimed() {
        return false;
    }

    private @Nullable Arrival read(RawRecord record, NewColumns news) throws BadLine {
        ParsedRecord parsed = record.content().parse();
        if (parsed == null) {
            return null;
        }
        SparseExample example = SparseExample.of(parsed);
        requireModest(example, settings.largest);
        if (settings.negativeRate < 1
                && !Negatives.keeps(example, Keys.of(record.origin().get()), settings.negativeRate)) {
            return null;
        }
        return Arrival.of(
                        example.id().isEmpty()
                                ? example.withId(record.key().get().orElseGet(record.origin()))
                                : example,
                        Arrival.NO_TIME)
                .counting(news.in(parsed));
    }

    static void requireModest(SparseExample example, float largest) throws BadLine {
        for (int head = 0; head < Math.max(1, example.heads()); head++) {
            requireWithin("label", example.label(head), largest);
        }
        requireWithin("weight", example.weight(), LARGEST_WEIGHT);
        float largestValue = largest / Math.max(1, example.weight());
        CodedRow coded = example.coded();
        FlatRow suspects = coded != null && largestValue >= CellBlock.LARGEST_VALUE ? coded.listed() : example.flat();
        for (float value : suspects.values()) {
            requireWithin("value", value, largestValue);
        }
    }

    static void requireWithin(String what, float number, float limit) throws BadLine {
        if (Math.abs(number) > limit) {
            throw new BadLine("the " + what + " " + number + " is beyond the limit of "
                    + String.format(Locale.ROOT, "%.0e", limit).replaceFirst("\\+0?", "") + " for a stream");
        }
    }

    @Override
    public Intake as(String formatName) {
        return new ExampleIntake(format.with(FORMAT, formatName), settings);
    }
}
