package dev.flinkps.ml.data;

import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;

import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.NewColumns;
import dev.flinkps.ml.internal.parser.ParsedRecord;

/** Takes each record as an impression, whose label is yet to come. */
record ImpressionIntake(@Override Format format, EventColumns columns, float largest) implements Intake {
    static ImpressionIntake of(Format given, EventColumns columns, float largest) {
        return new ImpressionIntake(given.withLabelsComingLater().withCells(columns.names()), columns, largest);
    }

    @Override
    public Decoder open() {
        NewColumns news = new NewColumns(format);
        return record -> {
            ParsedRecord parsed = record.content().parse();
            if (parsed == null) {
                return null;
            }
            SparseExample example = SparseExample.of(parsed);
            ExampleIntake.requireModest(example, largest);
            return Arrival.of(
                            example.withId(columns.idOf(record, example.cells(), example.id())),
                            columns.timeOf(record, example.cells()))
                    .counting(news.in(parsed));
        };
    }

    @Override
    public Intake as(String formatName) {
        return new ImpressionIntake(format.with(FORMAT, formatName), columns, largest);
    }
}
