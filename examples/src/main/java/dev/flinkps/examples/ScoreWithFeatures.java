package dev.flinkps.examples;

import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.publish.LookupTable;
import dev.flinkps.publish.VersionReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** Scores a record with the newest version and the newest features that a job has published. */
public final class ScoreWithFeatures {
    private ScoreWithFeatures() {}

    static float score(Path versions, String record) throws IOException {
        try (VersionReader reader = VersionReader.following(versions, Duration.ofSeconds(1));
                LookupTable table = LookupTable.following(versions.resolve(Features.PUBLISHED))) {
            return RecordScorer.of(reader.current().orElseThrow())
                    .with(Features.in(table))
                    .score(record);
        }
    }
}
