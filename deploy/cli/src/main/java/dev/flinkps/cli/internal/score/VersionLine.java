package dev.flinkps.cli.internal.score;

import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.annotation.JsonNaming;
import dev.flinkps.publish.VersionInfo;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * A published version, as commands report it.
 *
 * @param time empty if it is not known
 */
@JsonNaming(PropertyNamingStrategies.SnakeCaseStrategy.class)
public record VersionLine(
        long version,
        String time,
        long examples,
        boolean heldBack,
        List<String> reasons,
        Map<String, Double> figures,
        long rollbackOf) {
    public static VersionLine of(VersionInfo info) {
        return new VersionLine(
                info.number(),
                info.cutMillis() == 0
                        ? ""
                        : Instant.ofEpochMilli(info.cutMillis())
                                .truncatedTo(ChronoUnit.SECONDS)
                                .toString(),
                info.examples(),
                info.heldBack(),
                info.reasons(),
                info.figures(),
                info.rollbackOf());
    }

    @Override
    public String toString() {
        StringBuilder line =
                new StringBuilder(String.format(Locale.ROOT, "%d  %s  %,d examples", version, time, examples));
        figures.forEach((name, value) -> line.append(String.format(Locale.ROOT, "  %s %.4f", name, value)));
        return line
                + (heldBack
                        ? "  held back: " + String.join("; ", reasons)
                        : rollbackOf > 0 ? "  rollback to " + rollbackOf : "  passed");
    }
}
