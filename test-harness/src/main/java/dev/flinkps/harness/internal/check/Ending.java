package dev.flinkps.harness.internal.check;

import dev.flinkps.metric.Progress;
import dev.flinkps.publish.ModelVersion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * What a run has left, as {@code Outcome} documents it.
 *
 * @param versions what a simulated reader has seen
 */
public record Ending<O>(ModelRows rows, Progress progress, List<O> outputs, int crashes, List<ModelVersion> versions) {
    public Ending(ModelRows rows, Progress progress, List<O> outputs, int crashes) {
        this(rows, progress, Collections.unmodifiableList(new ArrayList<>(outputs)), crashes, List.of());
    }

    public Ending<O> with(List<ModelVersion> seen) {
        return new Ending<>(rows, progress, outputs, crashes, List.copyOf(seen));
    }
}
