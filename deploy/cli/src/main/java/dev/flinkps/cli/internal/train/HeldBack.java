package dev.flinkps.cli.internal.train;

import dev.flinkps.flink.Models;
import dev.flinkps.metric.Progress;
import dev.flinkps.ml.internal.job.Versioning;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.VersionInfo;
import dev.flinkps.publish.VersionTally;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Predicate;

/** The end of a run whose last version did not reach its readers. */
final class HeldBack {
    private HeldBack() {}

    /** Why the model was not saved, unless it was. A rollback of an earlier run holds the versions back, but not the model. */
    static Optional<String> reason(Spec spec, VersionTally versions, Optional<Progress> saved, boolean inputEnded)
            throws IOException {
        Predicate<VersionInfo> unsaved = version ->
                saved.filter(model -> model.examples() == version.examples()).isEmpty();
        for (String folder : Versioning.gatedFolders(spec)) {
            Optional<VersionInfo> last = Models.isRolledBack(folder)
                    ? Versioning.newestOfAJob(folder).filter(unsaved)
                    : Optional.empty();
            if (last.isPresent()) {
                return last.map(version -> "this run is rolled back in " + folder
                        + ". All that it has learned is in version " + version.number() + " there"
                        + (version.heldBack() ? ", which is held back: " + String.join("; ", version.reasons()) : "")
                        + ".");
            }
        }
        return versions.newestIfHeldBack()
                .filter(unsaved)
                .map(held -> "the last version, " + held.number() + ", is held back: "
                        + String.join("; ", held.reasons()) + ". "
                        + (inputEnded
                                ? "Mend the data and train again. If it is right as it is, pass --no-gate."
                                : "All that was learned is in the savepoint, from which the stream can go on. If its labels have really changed, add --accept-version "
                                        + held.number() + " then."));
    }
}
