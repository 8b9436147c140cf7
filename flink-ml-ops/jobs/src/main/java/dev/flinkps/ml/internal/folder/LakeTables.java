package dev.flinkps.ml.internal.folder;

import dev.flinkps.data.BadInputException;
import java.net.URI;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.flink.core.fs.Path;

/**
 * Refuses the folders of Delta Lake, Iceberg, Hudi and Paimon. They keep files that were replaced or never committed, and delete
 * rows without changing a file, so only their own readers know which rows a table has.
 */
final class LakeTables {
    /** The folders that lie between such a table's root and its files. */
    private static final Pattern PART = Pattern.compile("data|bucket-[0-9]+|.+=.*");

    private static final Pattern ICEBERG_METADATA = Pattern.compile(".*\\.metadata\\.json(\\.gz)?");

    private LakeTables() {}

    /** For a folder that has these names in it, hidden ones included. */
    static void refuse(Path folder, List<String> names, Function<Path, List<String>> listing) {
        String kind = "";
        if (names.contains("_delta_log")) {
            kind = "a Delta Lake";
        } else if (names.stream().anyMatch(name -> name.equals(".hoodie") || name.startsWith(".hoodie_partition"))) {
            kind = "a Hudi";
        } else if (names.contains("metadata")
                && listing.apply(new Path(folder, "metadata")).stream().anyMatch(ICEBERG_METADATA.asMatchPredicate())) {
            kind = "an Iceberg";
        } else if (names.contains("schema")
                && listing.apply(new Path(folder, "schema")).contains("schema-0")) {
            kind = "a Paimon";
        }
        if (!kind.isEmpty()) {
            throw new BadInputException(
                    (FolderWalk.isLocal(folder) ? folder.getPath() : folder.toString()) + " holds " + kind
                            + " table, whose files also have rows that were replaced or deleted. Export its current rows to a folder of plain Parquet, and read that.");
        }
    }

    /** For a folder that may be a part of such a table. */
    static void refuseAround(Path folder, Function<Path, List<String>> listing) {
        // Built from its parts, a path loses the slash at its end, after which it would have no name.
        URI uri = folder.toUri();
        for (Path part = new Path(
                        uri.getScheme(), uri.getAuthority(), uri.getPath().isEmpty() ? "/" : uri.getPath());
                PART.matcher(part.getName()).matches() && part.getParent() != null;
                part = part.getParent()) {
            refuse(part.getParent(), listing.apply(part.getParent()), listing);
        }
    }
}
