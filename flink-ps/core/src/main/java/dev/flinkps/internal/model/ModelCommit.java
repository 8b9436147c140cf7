package dev.flinkps.internal.model;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Claim;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.metric.Progress;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Makes written parts visible as a model. A run may always replace its own, as when a restore repeats its end.
 *
 * @param replaces the other run whose model may be overwritten, which is the one that was there when the job was built
 */
public record ModelCommit(@Nullable String replaces, Map<String, String> properties) implements Serializable {
    /** The run whose model a folder holds. Even overwriting leaves alone a manifest that belongs to something else. */
    public static Optional<String> runIn(Folder folder) throws IOException {
        return folder.exists(Manifest.FILE)
                ? Optional.of(Manifest.readJson(folder).path("run").asText())
                : Optional.empty();
    }

    /** Fails if the folder holds a model that must stay. */
    public void checkAllowed(Folder folder, String run) throws IOException {
        if (runIn(folder)
                .filter(found -> !found.equals(run) && !found.equals(replaces))
                .isPresent()) {
            throw new BadInputException(folder.location()
                    + (replaces == null
                            ? " already holds a model. Choose another directory, or call `overwrite(true)`."
                            : " holds a model that another run has saved since this one was submitted."));
        }
    }

    /** Commits the pieces that the servers wrote, of which each table has one from each server. */
    public void commit(Folder folder, Claim claim, String run, List<Manifest.Table> pieces, Progress progress)
            throws IOException {
        checkAllowed(folder, run);
        Map<String, Manifest.Table> tables = new TreeMap<>();
        pieces.forEach(piece -> tables.merge(piece.name(), piece, ModelCommit::join));
        ModelDigest digest = new ModelDigest();
        Set<String> files = new HashSet<>();
        for (Manifest.Table table : tables.values()) {
            PartReader.forEachInKeyOrder(folder, table, digest.table(table.name(), table.width(), table.rows()));
            table.parts().forEach(part -> files.add(part.file()));
        }
        // Listed before the claim is checked, these cannot be parts of a run that takes the folder over.
        List<String> outdated = Stream.concat(
                        folder.list("parts").stream().filter(Manifest.Part.FILE_NAME.asMatchPredicate()),
                        folder.list("").stream().filter(Folder.TEMPORARY.asMatchPredicate()))
                .filter(file -> !files.contains(file))
                .toList();
        claim.requireHeld();
        folder.replace(
                Manifest.FILE,
                Manifest.of(run, digest.finish(), properties, progress, List.copyOf(tables.values()))
                        .encode());
        for (String file : outdated) {
            folder.delete(file);
        }
        // Keys may have been forgotten since the servers wrote their parts.
        var unused = ModelErasure.from(folder);
    }

    private static Manifest.Table join(Manifest.Table a, Manifest.Table b) {
        return new Manifest.Table(
                a.name(),
                a.width(),
                a.slots(),
                a.optimizer(),
                a.tensorShape(),
                Stream.concat(a.parts().stream(), b.parts().stream()).toList());
    }
}
