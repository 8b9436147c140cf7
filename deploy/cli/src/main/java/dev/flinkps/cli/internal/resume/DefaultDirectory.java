package dev.flinkps.cli.internal.resume;

import dev.flinkps.flink.io.Locations;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The checkpoint directory of a stream for which the user has named none, and what a command does with the run that it finds there.
 *
 * @param identity what a run in this directory remembers beside its options
 * @param idInState whether the run began at a savepoint, whose id it has kept
 */
record DefaultDirectory(String location, Start start, Map<String, String> identity, boolean idInState) {
    private static final String COMMAND = "command";
    private static final String SAVEPOINT = "--from-savepoint";
    private static final String NOT_GIVEN = "not given";

    enum Start {
        NEW,
        RESUME,
        /** A new run takes the place of one that could have gone on. */
        REPLACE
    }

    static DefaultDirectory of(Checkpoints.Stream stream, Optional<String> savepoint, boolean resume)
            throws IOException {
        String location = beside(stream.output());
        Map<String, String> identity = new TreeMap<>(stream.origins());
        identity.put(SAVEPOINT, savepoint.orElse(NOT_GIVEN));
        identity.put(COMMAND, stream.command());
        Optional<RunDirectory.Earlier> found = RunDirectory.peek(location);
        if (found.isEmpty()) {
            return new DefaultDirectory(location, Start.NEW, identity, savepoint.isPresent());
        }
        Map<String, String> earlier = found.get().run().identity();
        boolean same = stream.command().equals(earlier.get(COMMAND));
        // A run creates its output as it starts, so the user has deleted that.
        boolean isGone =
                Locations.local(stream.output()).filter(Files::notExists).isPresent();
        boolean hasCheckpoint = found.get().latestCheckpoint().isPresent();
        if (!resume && (isGone || (!same && (stream.overwrite() || savepoint.isPresent() || !hasCheckpoint)))) {
            return new DefaultDirectory(
                    location, hasCheckpoint ? Start.REPLACE : Start.NEW, identity, savepoint.isPresent());
        }
        // A restored run ignores where it began, so another beginning must be refused. None is as good as the same.
        identity.remove(COMMAND);
        identity.values().removeIf(NOT_GIVEN::equals);
        return new DefaultDirectory(
                location,
                Start.RESUME,
                identity,
                !earlier.getOrDefault(SAVEPOINT, NOT_GIVEN).equals(NOT_GIVEN));
    }

    /** Beside a mounted volume there may be no place that lasts, or none that can be written. The directory then lies in the output. */
    static String beside(String output) throws IOException {
        Optional<Path> local = Locations.local(output);
        if (local.isEmpty()) {
            String folder = output.replaceFirst("/+$", "");
            return folder + (folder.matches("[^/]+//[^/]*") ? "/" : "") + ".checkpoints";
        }
        Path folder = local.get().toAbsolutePath().normalize();
        Path parent = folder.getParent();
        boolean inside = parent == null
                || (Files.exists(folder)
                        && !(Files.isWritable(parent)
                                && Files.getFileStore(folder).equals(Files.getFileStore(parent))));
        return inside ? folder.resolve(".checkpoints").toString() : folder + ".checkpoints";
    }
}
