package dev.flinkps.ml.internal.table;

import dev.flinkps.ml.internal.text.Numbers;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The first cells of a column, split at one separator: whether they are lists, and of what. */
final class ListSample {
    /** Fewer different cells than these may share their parts by chance. */
    private static final int FEWEST_COMBINATIONS = 3;

    /** With fewer lists than these, chance may put all zeros at one end. */
    private static final int FEWEST_PADDED = 20;

    final char separator;
    private final List<List<String>> lists;

    ListSample(List<String> cells, char separator) {
        this.separator = separator;
        lists = cells.stream().map(cell -> ListCells.split(cell, separator)).toList();
    }

    Stream<String> elements() {
        return lists.stream().flatMap(List::stream).filter(element -> !Names.isMissing(element));
    }

    /**
     * Whether the parts of different cells come again, and at other places. In a name of several parts, such as "Portland, OR",
     * each part keeps its place.
     */
    boolean partsRecur() {
        boolean weighted = hasWeights();
        Set<List<String>> different = new HashSet<>(lists);
        Map<String, Integer> counts = new HashMap<>();
        Map<String, Integer> firstPlaces = new HashMap<>();
        Set<String> moving = new HashSet<>();
        for (List<String> list : different) {
            for (int place = 0; place < list.size(); place++) {
                String name = weighted ? ListCells.nameOf(list.get(place)) : list.get(place);
                counts.merge(name, 1, Integer::sum);
                Integer first = firstPlaces.putIfAbsent(name, place);
                if (first != null && first != place) {
                    moving.add(name);
                }
            }
        }
        List<List<String>> combinations =
                different.stream().filter(list -> list.size() > 1).toList();
        List<String> parts = combinations.stream()
                .flatMap(List::stream)
                .filter(part -> !Names.isMissing(part))
                .map(part -> weighted ? ListCells.nameOf(part) : part)
                .toList();
        return combinations.size() >= FEWEST_COMBINATIONS
                && !hasDecimals()
                && parts.stream()
                                .filter(part -> counts.getOrDefault(part, 0) > 1)
                                .count()
                        > parts.size() / 2
                && (weighted || parts.stream().filter(moving::contains).count() > parts.size() / 5);
    }

    /** Most elements must end in a colon and a number. Some number must have a point, as the 7 of brand:7 is likely a name. */
    boolean hasWeights() {
        List<String> weights = elements()
                .map(ListCells::weightOf)
                .filter(weight -> !Double.isNaN(Numbers.plain(weight)))
                .toList();
        long words = elements().filter(element -> element.indexOf(':') > 0).count() - weights.size();
        return weights.size() > elements().count() / 2
                && words <= ColumnSample.straysAmong(weights.size())
                && weights.stream().anyMatch(weight -> weight.indexOf('.') >= 0);
    }

    boolean hasDecimals() {
        return ColumnSample.hasDecimals(elements().toList());
    }

    /** Lists of ids have no decimals, and they differ in length unless they are padded. */
    boolean areVectors(boolean namedAsIds) {
        return hasDecimals()
                || (ColumnSample.areNumbers(elements().toList())
                        && haveOneLength()
                        && !namedAsIds
                        && padding(false).isEmpty());
    }

    private boolean haveOneLength() {
        return lists.stream()
                .allMatch(list -> list.size() > 1 && list.size() == lists.get(0).size());
    }

    /** The element that stands only at the end of lists of one length, or only at their start. It is -1 for nulls, and empty if there is none. */
    String padding(boolean knownAsNames) {
        if (!haveOneLength() || (!knownAsNames && lists.size() < FEWEST_PADDED)) {
            return "";
        }
        for (String padding : List.of("-1", "0")) {
            if (isPadding(padding, true, knownAsNames) || isPadding(padding, false, knownAsNames)) {
                return padding;
            }
        }
        // Nulls give no feature anyway, and a client that cannot send them pads with -1.
        return isPadding("", true, knownAsNames) || isPadding("", false, knownAsNames) ? Reading.NO_ID : "";
    }

    private boolean isPadding(String padding, boolean atEnd, boolean knownAsNames) {
        Set<Integer> lengths = new HashSet<>();
        boolean rises = false;
        for (List<String> list : lists) {
            List<String> towardsPadding = IntStream.range(0, list.size())
                    .mapToObj(i -> Names.ofCell(list.get(atEnd ? i : list.size() - 1 - i)))
                    .toList();
            int length = towardsPadding.contains(padding) ? towardsPadding.indexOf(padding) : list.size();
            if (!towardsPadding.subList(length, list.size()).stream().allMatch(padding::equals)) {
                return false;
            }
            lengths.add(length);
            rises |= IntStream.range(1, length)
                    .anyMatch(i -> Numbers.plain(towardsPadding.get(i)) > Numbers.plain(towardsPadding.get(i - 1)));
        }
        // Amounts whose last one is optional are not padded with nulls.
        if (padding.isEmpty()
                && !knownAsNames
                && lengths.stream().filter(length -> length > 0).count() <= 2) {
            return false;
        }
        // Amounts that only fall towards zero, such as the steps of a funnel, are not padded.
        return lengths.size() > 1 && (rises || knownAsNames);
    }
}
