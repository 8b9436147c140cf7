package dev.flinkps.ml.data;

/** Takes each record as an impression, whose label is yet to come. */
record ImpressionIntake(@Override RecordFormat format, EventColumns columns, float largest) implements Intake {
    static ImpressionIntake of(RecordFormat given, EventColumns columns, float largest) {
        return new ImpressionIntake(given.withLabelsComingLater().withCells(columns.names()), columns, largest);
    }

    @Override
    public Decoder open() {
        return record -> {
            SparseExample example = record.parse();
            if (example == null) {
                return null;
            }
            ExampleIntake.requireModest(example, largest);
            return Arrival.of(
                    example.withId(columns.idOf(record, example.cells(), example.id())),
                    columns.timeOf(record, example.cells()));
        };
    }
}
