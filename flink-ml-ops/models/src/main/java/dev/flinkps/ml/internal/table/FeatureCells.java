package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.BadLine;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds to each row the cells of the features that are computed from events. A value that the row has itself counts first. */
public final class FeatureCells {
    /** Knows the features of one reader's rows. */
    public interface Source {
        /** A cell for each feature, in their order. */
        String[] cellsOf(TableRow row) throws BadLine;
    }

    private final List<String> features;
    private final List<Boolean> areLists;
    private final @Nullable Source source;
    private @Nullable TableRow bound;
    private TableRow whole = new TableRow();
    private int[] slots = {};
    private int[] given = {};

    /** Without a source, each row must give all features. */
    public FeatureCells(List<String> features, List<Boolean> areLists, @Nullable Source source) {
        this.features = features;
        this.areLists = areLists;
        this.source = source;
    }

    /** The cell that has these elements. */
    public static String listOf(List<String> elements) {
        StringBuilder cell = new StringBuilder();
        elements.forEach(element -> cell.append((char) TableRow.ELEMENT).append(element));
        return cell.toString();
    }

    /** The elements of a cell that its format knows to be a list, and otherwise null. */
    public static @Nullable List<String> elementsOf(String cell) {
        return ListCells.isNative(cell) ? ListCells.split(cell, ListCells.USUAL_SEPARATOR) : null;
    }

    /** The result is valid until the next call. */
    public TableRow addTo(TableRow row) throws BadLine {
        if (row != bound || slots.length < row.names().size()) {
            whole = row == bound ? whole : new TableRow();
            bound = row;
            slots = row.names().stream().mapToInt(whole::slotOf).toArray();
            given = features.stream().mapToInt(row.names()::indexOf).toArray();
        }
        whole.clear();
        for (int i = 0; i < row.filledCount; i++) {
            if (!row.names().get(row.filled[i]).isEmpty()) {
                whole.copy(slots[row.filled[i]], row, row.filled[i]);
            }
        }
        String[] cells = null;
        for (int feature = 0; feature < given.length; feature++) {
            int slot = given[feature];
            if (slot >= 0 && (areLists.get(feature) ? row.givesList(slot) : row.isFilled(slot))) {
                continue;
            }
            if (source != null) {
                cells = cells == null ? source.cellsOf(row) : cells;
                whole.set(whole.slotOf(features.get(feature)), cells[feature]);
            } else if (slot < 0 || !row.namedSlots().get(slot)) {
                throw new BadLine(
                        "it lacks the feature " + BadLine.quoted(features.get(feature))
                                + ", and this reader has no table of features to look it up in. Give its value, or score with predict, serve, SQL or RecordScorer.open");
            }
        }
        return whole;
    }
}
