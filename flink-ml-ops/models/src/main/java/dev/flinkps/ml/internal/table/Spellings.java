package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.Numbers;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * How one file spells numbers and dates. For each column, what the user has said counts first, then what its own cells prove,
 * then what the file's other columns do, and then what training found.
 */
public final class Spellings {
    private static final int CELLS_ASKED = 200;

    private final char givenMark;
    private final char givenOrder;
    private final char separator;
    private final Map<String, Character> marks = new HashMap<>();
    private final Map<String, Character> orders = new HashMap<>();
    private final char fileMark;
    private final char fileOrder;

    /**
     * @param cells the first ones of each column
     * @param mayHoldAmounts false for a column whose commas say nothing, such as one of lists
     */
    public Spellings(
            char givenMark,
            char givenOrder,
            char separator,
            Map<String, List<String>> cells,
            Predicate<String> mayHoldAmounts) {
        this.givenMark = givenMark;
        this.givenOrder = givenOrder;
        this.separator = separator;
        cells.forEach((name, column) -> {
            orders.put(
                    name,
                    vote(
                            column,
                            cell -> cell.length() < 6 ? 0 : Times.orderOf(cell),
                            Times.DAY_FIRST,
                            Times.MONTH_FIRST));
            if (mayHoldAmounts.test(name)) {
                marks.put(name, markOf(column));
            }
        });
        fileMark = vote(marks.values(), mark -> mark, ',', '.');
        fileOrder = vote(orders.values(), order -> order, Times.DAY_FIRST, Times.MONTH_FIRST);
    }

    /** Whether the schema leaves it open that a column has amounts. */
    public static boolean mayHoldAmounts(Schema schema, String name) {
        return schema.column(name).map(column -> column.kind().hasAmounts()).orElse(true);
    }

    private static char markOf(List<String> cells) {
        return vote(cells, cell -> cell.indexOf('.') < 0 && cell.indexOf(',') < 0 ? 0 : Numbers.markOf(cell), ',', '.');
    }

    private static <T> char vote(Collection<T> voters, Function<T, Character> choice, char one, char other) {
        int lead = voters.stream()
                .limit(CELLS_ASKED)
                .map(choice)
                .mapToInt(vote -> vote == one ? 1 : vote == other ? -1 : 0)
                .sum();
        return lead > 0 ? one : lead < 0 ? other : 0;
    }

    /** As {@link Column#spelling}, for this file. */
    public char of(Column column) {
        if (column.reading().derived()) {
            return column.spelling();
        }
        return switch (column.kind()) {
            case LIST, WEIGHTED -> column.spelling();
            case TIME -> firstKnown(givenOrder, orders.getOrDefault(column.name(), '\0'), fileOrder, column.spelling());
            default -> firstKnown(givenMark, marks.getOrDefault(column.name(), '\0'), markFromOthers(column));
        };
    }

    private char markFromOthers(Column column) {
        char mark = firstKnown(fileMark, column.spelling());
        // Between commas, "3,7" is as likely a list as a decimal, and so proves little about other columns.
        return mark == ',' && separator == ','
                ? Numbers.DISPUTED
                : mark == 0 && separator == ';' ? Numbers.BY_CELL : mark;
    }

    private static char firstKnown(char... choices) {
        for (char choice : choices) {
            if (choice != 0) {
                return choice;
            }
        }
        return 0;
    }
}
