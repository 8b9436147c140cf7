package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.progress.JobDisplay;
import dev.flinkps.ml.internal.job.JobView;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.learn.ColumnHealth;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Spec;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Adds to a stream's display a warning for each column that is new or has vanished, when that is first seen. */
final class HealthDisplay extends AddingDisplay {
    private final Spec spec;
    private final Schema schema;
    private final Set<String> told = new HashSet<>();

    HealthDisplay(JobDisplay display, Spec spec) {
        super(display);
        this.spec = spec;
        schema = spec.find(ColumnSettings.SCHEMA).map(Schema::fromJson).orElse(Schema.EMPTY);
    }

    @Override
    public void show(JobView.Status status, long nanos) {
        warnOf(status.health());
        display.show(status, nanos);
    }

    void warnOf(JobView.Health health) {
        for (String column : health.newColumns().keySet()) {
            if (told.add("new " + column)) {
                say("Warning: the records have a new column " + BadLine.quoted(column)
                        + (schema.isClosed()
                                ? ", which is not learned. To learn it, resume with its name in --categorical, --numeric, --multi or --dates."
                                : ", which is learned. If it gives the label away, resume with its name in --ignore."));
            }
        }
        for (ColumnHealth.Shares column : health.columns()) {
            if (column.hasVanished()
                    && !spec.find(ColumnSettings.MISSING).orElse(List.of()).contains(column.column())
                    && told.add("gone " + column.column())) {
                say(String.format(
                        Locale.ROOT,
                        "Warning: %.0f%% of the latest examples lack the column %s, which nearly all of the first had. If it is gone for good, resume with its name in --ignore.",
                        100 * column.missing(),
                        BadLine.quoted(column.column())));
            }
        }
    }
}
