package dev.flinkps.internal.model;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.VersionDirectory;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.RowVisitor;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.tables.Widening;
import dev.flinkps.table.ParameterTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Loads a published version into a server. Where it lacks the slots of a table's update function, that derives them from the values. */
final class VersionStart {
    private static final Pattern STAMP = Pattern.compile("version ([0-9]{1,18}) of .*");

    private final Folder folder;
    private final VersionDirectory directory;
    private final long number;

    VersionStart(Folder folder, long number) {
        this.folder = folder;
        this.number = number;
        directory = new VersionDirectory(folder);
    }

    /** Empty if the stamp is a saved model's hash. */
    static Optional<VersionStart> stamped(Folder folder, String stamp) {
        Matcher parts = STAMP.matcher(stamp);
        return parts.matches()
                ? Optional.of(new VersionStart(folder, Long.parseLong(parts.group(1))))
                : Optional.empty();
    }

    /** Tells this version from any other that may get its number. */
    String stamp() throws IOException {
        return "version " + number + " of " + directory.commit(number).life();
    }

    /** Reads all rows, since only they tell a version's tables. Returns how many each has. */
    Map<String, Long> requireFitting(List<ParameterTable> tables) throws IOException {
        Map<String, ParameterTable> byName =
                tables.stream().collect(Collectors.toMap(ParameterTable::name, table -> table));
        Map<String, Long> rows = new HashMap<>();
        directory.forEachRow(directory.commit(number), chunk -> {
            ParameterTable table = byName.get(chunk.table());
            if (table == null) {
                throw new BadInputException("Version " + number + " in " + folder.location() + " has table "
                        + chunk.table() + ", which this job does not have.");
            }
            if (chunk.width() > 0
                    && chunk.width() != table.width()
                    && table.growthFrom(chunk.width()).isEmpty()) {
                throw new BadInputException("Table " + chunk.table() + " has width " + chunk.width() + " in "
                        + folder.location() + ", but " + table.width() + " in this job.");
            }
            // A changed row is counted again, which is near enough for sharing out the cache.
            rows.merge(chunk.table(), (long) (chunk.bytes().length - chunk.firstRow()) / chunk.rowBytes(), Long::sum);
            return null;
        });
        return rows;
    }

    /** Returns the round at which the version was cut. */
    long load(ServerTables server) throws IOException {
        Map<String, Long> rows =
                requireFitting(server.all().stream().map(TableShard::table).toList());
        for (TableShard table : server.inFillingOrder(name -> rows.getOrDefault(name, 0L))) {

            if (rows.containsKey(table.shape().name())) {
                directory.forEachRow(
                        directory.commit(number),
                        chunk -> chunk.table().equals(table.shape().name())
                                ? loaderOf(chunk, table, server.server())
                                : null);
            }
            table.endFilling();
        }
        return directory.commit(number).rounds();
    }

    private static RowVisitor loaderOf(Chunk chunk, TableShard table, int server) {
        Chunk.Slots slots = chunk.slots();
        int width = chunk.width();
        int kept = SavedRows.fits(table, slots.count(), slots.optimizer())
                ? table.shape().stride()
                : table.shape().width();
        return (key, cells) -> {
            if (table.sharding().serverOf(key) == server) {
                table.load(
                        key,
                        width == table.shape().width()
                                ? Arrays.copyOf(cells, kept)
                                : Widening.of(table.table(), cells, width, slots.optimizer()));
            }
        };
    }
}
