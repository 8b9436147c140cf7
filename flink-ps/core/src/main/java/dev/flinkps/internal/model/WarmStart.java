package dev.flinkps.internal.model;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.publish.DirectoryFollower;
import dev.flinkps.internal.publish.VersionDirectory;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.tables.Widening;
import dev.flinkps.table.ParameterTable;
import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Starts training from a saved model or a published version.
 *
 * @param sha256 of the model when the job was built, so that a restart cannot load one that has replaced it. A version has a stamp in its place
 */
public record WarmStart(
        String location, String sha256, @Nullable String refusal) implements Serializable {
    public WarmStart(String location, String sha256) {
        this(location, sha256, null);
    }

    /** One that fails for this reason if it is ever loaded. */
    public static WarmStart refused(String location, String reason) {
        return new WarmStart(location, "", reason);
    }

    /** Fails unless the published version with this number fits these tables. With 0 it is {@link #of(Folder, List)}. */
    public static WarmStart of(Folder folder, long version, List<ParameterTable> tables) throws IOException {
        if (version == 0) {
            return of(folder, tables);
        }
        VersionStart start = new VersionStart(folder, version);
        start.requireFitting(tables);
        return new WarmStart(folder.location(), start.stamp());
    }

    /** Fails unless the saved model, or else the version that readers take, fits these tables. They may be more than it has. */
    public static WarmStart of(Folder folder, List<ParameterTable> tables) throws IOException {
        VersionDirectory versions = new VersionDirectory(folder);
        if (!folder.exists(Manifest.FILE) && !versions.numbers().isEmpty()) {
            long served = DirectoryFollower.newestServed(versions, 0)
                    .orElseThrow(
                            () -> new BadInputException(folder.location() + " has no version that passed its gate."));
            return of(folder, served, tables);
        }
        Manifest manifest = Manifest.read(folder);
        for (Manifest.Table saved : manifest.tables()) {
            ParameterTable table = tables.stream()
                    .filter(candidate -> candidate.name().equals(saved.name()))
                    .findAny()
                    .orElseThrow(() -> new BadInputException("The model in " + folder.location() + " has table "
                            + saved.name() + ", which this job does not have."));
            if (!table.shape().equals(saved.tensorShape())) {
                throw new BadInputException("Table " + saved.name() + " has tensor shape " + saved.tensorShape()
                        + " in " + folder.location() + ", but " + table.shape() + " in this job.");
            }
            if (table.width() != saved.width()
                    && table.growthFrom(saved.width()).isEmpty()) {
                throw new BadInputException("Table " + saved.name() + " has width " + saved.width() + " in "
                        + folder.location() + ", but " + table.width() + " in this job.");
            }
        }
        return new WarmStart(folder.location(), manifest.modelSha256());
    }

    /** Loads the rows that this server owns, and returns the round at which the model was saved. */
    public long load(Folder folder, ServerTables server) throws IOException {
        if (refusal != null) {
            throw new BadInputException(refusal);
        }
        Optional<VersionStart> version = VersionStart.stamped(folder, sha256);
        if (version.isPresent()) {
            requireUnchanged(version.get().stamp());
            return version.get().load(server);
        }
        Manifest manifest = Manifest.read(folder);
        requireUnchanged(manifest.modelSha256());
        Map<String, Manifest.Table> saved = new HashMap<>();
        manifest.tables().forEach(table -> saved.put(table.name(), table));
        for (TableShard table : server.inFillingOrder(name ->
                Optional.ofNullable(saved.get(name)).map(Manifest.Table::rows).orElse(0L))) {
            Manifest.Table rows = saved.get(table.shape().name());
            if (rows != null) {
                load(folder, rows, table, server.server());
            }
            table.endFilling();
        }
        return manifest.rounds();
    }

    private void requireUnchanged(String found) {
        if (!found.equals(sha256)) {
            throw new BadInputException("The model in " + location + " has changed since this job was submitted.");
        }
    }

    private static void load(Folder folder, Manifest.Table saved, TableShard table, int server) throws IOException {
        boolean grows = saved.width() != table.shape().width();
        boolean withSlots = grows || SavedRows.fits(table, saved.slots(), saved.optimizer());
        int stride = table.shape().stride();
        for (Manifest.Part part : saved.parts()) {
            if (!table.sharding().mayOwn(server, part.lowestHash(), part.highestHash())) {
                continue;
            }
            for (PartReader rows = new PartReader(folder, saved.shape(), part, withSlots); rows.advance(); ) {
                if (table.sharding().serverOf(rows.key()) == server) {
                    float[] cells = rows.cells();
                    // Given fewer slots than it has, the table would derive them all anew.
                    table.load(
                            rows.key(),
                            grows
                                    ? Widening.of(table.table(), cells, saved.width(), saved.optimizer())
                                    : withSlots && cells.length < stride ? Arrays.copyOf(cells, stride) : cells);
                }
            }
        }
    }
}
