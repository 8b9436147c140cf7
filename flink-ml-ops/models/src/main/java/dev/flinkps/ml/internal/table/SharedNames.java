package dev.flinkps.ml.internal.table;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.text.BadLine;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Compares the first names of a column with those of the column whose embeddings it shares. Names that never meet would share nothing. */
public final class SharedNames {
    private static final int TELLING_CELLS = 100;

    private final Column column;
    private final Column owner;
    private final List<List<String>> cells;
    private final List<List<String>> ofOwner;

    public SharedNames(TableSample sample, Column column, Column owner) {
        this.column = column;
        this.owner = owner;
        cells = split(sample, column);
        ofOwner = split(sample, owner);
    }

    private static List<List<String>> split(TableSample sample, Column column) {
        char separator = column.spelling() == 0 ? ListCells.USUAL_SEPARATOR : column.spelling();
        return sample.cells().getOrDefault(column.name(), List.of()).stream()
                .map(cell -> column.kind() == Kind.SEQUENCE ? ListCells.ofHistory(cell) : cell)
                .map(cell -> column.kind().isList() || ListCells.isList(cell)
                        ? ListCells.split(cell, separator)
                        : List.of(cell))
                .map(names -> names.stream()
                        .filter(name -> !Names.isMissing(name))
                        .map(Names::ofCell)
                        .toList())
                .filter(names -> !names.isEmpty())
                .toList();
    }

    public void review(Consumer<String> warnings) {
        if (Math.min(cells.size(), ofOwner.size()) < TELLING_CELLS) {
            return;
        }
        String about =
                "Column " + BadLine.quoted(column.name()) + " shares the embeddings of " + BadLine.quoted(owner.name());
        if (column.kind() == Kind.SEQUENCE && !hasLists(cells) && hasLists(ofOwner)) {
            throw new BadInputException(
                    about
                            + ", but only the latter holds lists. In the setting `sequence`, the history comes before its candidate.");
        }
        NavigableSet<String> names = namesIn(cells);
        NavigableSet<String> others = namesIn(ofOwner);
        if (Collections.disjoint(names, others)) {
            String problem = about + ", but their first records have no name in common. The one has such as "
                    + BadLine.quoted(names.last()) + ", and the other " + BadLine.quoted(others.last()) + ".";
            // A large catalogue, or one of news, may only seem to lack common names. Those would be spelled alike.
            if (Collections.disjoint(formsOf(names), formsOf(others))) {
                throw new BadInputException(problem + " Spell them alike.");
            }
            warnings.accept(problem);
        }
    }

    private static boolean hasLists(List<List<String>> cells) {
        return cells.stream().anyMatch(names -> names.size() > 1);
    }

    private static NavigableSet<String> namesIn(List<List<String>> cells) {
        return cells.stream().flatMap(List::stream).collect(Collectors.toCollection(TreeSet::new));
    }

    /** Whether a name starts with a digit, and the signs in it. */
    private static Set<String> formsOf(Set<String> names) {
        return names.stream()
                .map(name -> name.matches("\\d.*") + name.replaceAll("[\\p{L}\\p{N}]", ""))
                .collect(Collectors.toSet());
    }
}
