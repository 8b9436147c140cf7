package dev.flinkps.ml.data;

import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.table.Keys;
import it.unimi.dsi.fastutil.HashCommon;
import java.nio.ByteBuffer;
import java.util.List;

/** Takes only a record's time and a <em>mark</em>, which is the same in any format. An arrival has that as its entry. */
final class RecordMarks implements Intake {
    private static final long serialVersionUID = 1L;

    private final Format given;
    private final String time;
    private final Intake intake;

    RecordMarks(Format given, Backfill.Rules rules) {
        this(given, rules.time(), rules.byId());
    }

    private RecordMarks(Format given, String time, boolean byId) {
        this.given = given;
        this.time = time;
        intake = byId
                ? LabelIntake.of(
                        given.withFeaturesComingLater(),
                        new EventColumns(given.find(ID).orElse(null), time),
                        Float.MAX_VALUE,
                        true)
                : new Whole(
                        given.withFeaturesComingLater()
                                .withLabels(given.labels().orNone())
                                .withCells(List.of(time)),
                        new EventColumns(null, time));
    }

    private record Whole(@Override Format format, EventColumns columns) implements Intake {
        @Override
        public Decoder open() {
            return record -> {
                ParsedRecord parsed = record.content().parse();
                return parsed == null
                        ? null
                        : Arrival.of(SparseExample.of(parsed), columns.timeOf(record, parsed.cells));
            };
        }

        @Override
        public Intake as(String formatName) {
            return new Whole(format.with(FORMAT, formatName), columns);
        }
    }

    static long markOf(Arrival arrival) {
        return ByteBuffer.wrap(requireNonNull(arrival.entry())).getLong();
    }

    @Override
    public Format format() {
        return intake.format();
    }

    @Override
    public Intake as(String formatName) {
        return new RecordMarks(given.with(FORMAT, formatName), time, intake instanceof LabelIntake);
    }

    @Override
    public Decoder open() {
        Decoder decoder = intake.open();
        return record -> {
            Arrival read = decoder.read(record);
            if (read == null) {
                return null;
            }
            Label label = read.label();
            long mark = label != null ? Keys.of(label.id()) : hashOf(requireNonNull(read.example()), read.time());
            return new Arrival(
                    null,
                    null,
                    null,
                    ByteBuffer.allocate(Long.BYTES).putLong(mark).array(),
                    read.time());
        };
    }

    /** An export may round times to seconds and numbers to floats, and may have filled the label in. */
    private static long hashOf(SparseExample example, long time) {
        long sum = HashCommon.murmurHash3(Math.floorDiv(time, 1000)) + Keys.of(example.id());
        for (int feature = 0; feature < example.size(); feature++) {
            sum += HashCommon.murmurHash3(example.key(feature));
        }
        return sum;
    }
}
