package dev.flinkps.ml.internal.items;

import dev.flinkps.ml.internal.retrieve.Catalogue;
import dev.flinkps.ml.internal.table.FeatureCells;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where the items of a {@link Catalogue} come from. One thread uses it at a time. */
public interface CatalogueSource extends AutoCloseable {
    /**
     * Takes in what has changed since the last call. It may wait for a moment.
     *
     * @throws BadInputException if nothing could be taken. The catalogue then stays as it was
     */
    void update(Catalogue catalogue) throws IOException, InterruptedException;

    @Override
    void close();

    /**
     * Which column has the items' ids.
     *
     * @param names those that it may have, best first
     */
    record Ids(List<String> names) {
        /** The first name is the one that the user has given, or null. */
        public static Ids of(@Nullable String given, String ofModel) {
            return new Ids(
                    given != null
                            ? List.of(Cells.normalized(given))
                            : Stream.of(ofModel, "item_id", "item", "id")
                                    .distinct()
                                    .toList());
        }

        Optional<String> among(List<String> columns) {
            return names.stream().filter(columns::contains).findFirst();
        }

        String lackIn(List<String> columns) {
            return "there is no column " + BadLine.quoted(names.get(0)) + " for the items' ids, only "
                    + BadLine.quoted(columns) + ". Name one of those as the column of the ids";
        }

        /** As an item is called in answers. */
        static String nameOf(String cell) throws BadLine {
            if (cell.isEmpty() || FeatureCells.elementsOf(cell) != null) {
                throw new BadLine(cell.isEmpty() ? "the item has no id" : "the item's id is a list");
            }
            return RowCells.spelled(cell);
        }
    }
}
