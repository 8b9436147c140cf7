package dev.flinkps.ml.score;

import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES_ID;

import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.events.EventReader;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.events.FeatureRow;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.LookupTable;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * Looks up the features that a job has computed from events, decayed to a record's time. A record without a time gets them as they are at the
 * table's own. Threads may share it.
 */
public final class Features {
    /** The name of the lookup table beside published versions. */
    public static final String PUBLISHED = "features";

    private final LookupTable table;
    private final boolean goesByRecords;
    private final LongAdder outdated = new LongAdder();

    private Features(LookupTable table, boolean goesByRecords) {
        this.table = table;
        this.goesByRecords = goesByRecords;
    }

    /** The table may follow a running job. */
    public static Features in(LookupTable table) {
        return new Features(table, true);
    }

    /** The same features, at the table's own time for every record. */
    public Features latest() {
        return new Features(table, false);
    }

    /** The name of the lookup table beside a saved model with this spec. */
    public static String savedAs(Spec model) {
        return PUBLISHED + "-" + model.get(FEATURES_ID);
    }

    /** The name of the lookup table beside a version or a saved model. Empty if it has no such features. */
    public static Optional<String> tableOf(Spec model, ModelView values) {
        return model.find(FEATURES).orElse(List.of()).isEmpty()
                ? Optional.empty()
                : Optional.of(values instanceof ModelVersion ? PUBLISHED : savedAs(model));
    }

    /** As {@link #addTo(RecordFormat)}, for a model that may have no such features. */
    public static RecordFormat addTo(RecordFormat format, Optional<Features> features) {
        return features.map(present -> present.addTo(format)).orElse(format);
    }

    /** The same format, whose records get the features that they do not give themselves. */
    public RecordFormat addTo(RecordFormat format) {
        FeaturePlan plan = new FeaturePlan(format.unwrap());
        return RecordFormat.wrap(format.unwrap().withFeaturesFrom(() -> {
            EventReader reader = new EventReader(plan);
            Recent[] recent = new Recent[plan.groups()];
            return row -> cellsOf(row, plan, reader, recent);
        }));
    }

    /** The cells that a group's last row gave. All candidates of a user have the same, and its history takes long to spell. */
    private record Recent(byte @Nullable [] row, long step, double[] rates, String[] cells, boolean isAfter) {}

    private String[] cellsOf(TableRow record, FeaturePlan plan, EventReader reader, @Nullable Recent[] recent)
            throws BadLine {
        Instant latest =
                table.time().orElseThrow(() -> new BadLine("the model's features have not been published yet"));
        long step = plan.stepOf(
                (goesByRecords ? reader.timeOf(record) : OptionalLong.empty()).orElse(latest.toEpochMilli()));
        long[] keys = reader.keysOf(record);
        double[] rates = FeatureRow.of(plan, plan.groups(), table.row(FeaturePlan.TOTALS))
                .ratesAt(step);
        String[] cells = FeatureRow.noCells(plan);
        boolean seesLaterEvents = false;
        for (int group = 0; group < plan.groups(); group++) {
            if (keys[group] != 0) {
                byte[] stored = table.row(keys[group]);
                Recent known = recent[group];
                if (known == null
                        || known.step != step
                        || !Arrays.equals(known.row, stored)
                        || !Arrays.equals(known.rates, rates)) {
                    FeatureRow row = FeatureRow.of(plan, group, stored);
                    known = new Recent(stored, step, rates, new String[cells.length], row.isAfter(step));
                    row.fill(step, rates, known.cells);
                    recent[group] = known;
                }
                for (int feature = 0; feature < cells.length; feature++) {
                    cells[feature] = Objects.requireNonNullElse(known.cells[feature], cells[feature]);
                }
                seesLaterEvents |= known.isAfter;
            }
        }
        outdated.add(seesLaterEvents ? 1 : 0);
        return cells;
    }

    /** The time before which it has all events. Empty until a job has published them. */
    public Optional<Instant> time() {
        return table.time();
    }

    /** How many records were older than the latest events of their keys. They have got the features as they were at those events. */
    public long outdatedRecords() {
        return outdated.sum();
    }
}
