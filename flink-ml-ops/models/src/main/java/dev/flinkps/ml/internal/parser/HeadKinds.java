package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.HEADS;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Spellings;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.ValueType;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;

/** Gives each head the kind and the classes that were left to the sample. */
final class HeadKinds {
    /** Numbers that are never negative are amounts if this share of them is 0. */
    private static final double ZEROS_IN_AMOUNTS = 0.05;

    private static final int TELLING_LABELS = 20;
    private static final Set<String> TRUE = Set.of("1", "1.0", "true", "yes");

    private final Roles roles;
    private final TableSample sample;
    private final Spellings spellings;

    private HeadKinds(Roles roles, TableSample sample) {
        this.roles = roles;
        this.sample = sample;
        spellings = RowReader.spellingsOf(
                roles, roles.format().isTyped() ? RowReader.TYPED : sample.separator(), sample.cells());
    }

    static Format settle(Roles roles, TableSample sample) {
        Format format = roles.format();
        if (!format.has(HEADS) || format.isOnlyScored() || format.labelsComeLater()) {
            return format;
        }
        HeadKinds kinds = new HeadKinds(roles, sample);
        List<String> columns = roles.labelNames(List.copyOf(sample.cells().keySet()));
        List<HeadSpec> heads = IntStream.range(0, columns.size())
                .mapToObj(head -> kinds.settle(format.heads().get(head), columns.get(head)))
                .toList();
        return format.with(HEADS, HEADS.type().printer().apply(heads));
    }

    private HeadSpec settle(HeadSpec head, String column) {
        if (head.isDropped()) {
            return head;
        }
        String about = "Head " + BadLine.quoted(head.name());
        if (sample.rows() > 0
                && !sample.cells().containsKey(column)
                && roles.schema().placeOf(column) < 0
                && !(roles.format().isJson() && head.kind().isPresent())) {
            throw new BadInputException(about + " has no column " + BadLine.quoted(column) + ". The columns are "
                    + BadLine.quoted(List.copyOf(sample.cells().keySet())) + ".");
        }
        List<String> cells = sample.cells().getOrDefault(column, List.of());
        if (cells.size() >= TELLING_LABELS
                && cells.size() < sample.rows()
                && cells.stream().allMatch(cell -> isAmong(TRUE, cell))) {
            throw new BadInputException(
                    about
                            + " has only labels that are 1 or missing. A missing label is not learned, so write 0 where nothing happened.");
        }
        if (cells.isEmpty()
                && (head.kind().isEmpty()
                        || (head.kind().get() == HeadSpec.Kind.CLASS
                                && head.classes().isEmpty()))) {
            throw new BadInputException(about
                    + " has no label among the first records. Give its kind, and any classes, in the setting `heads`.");
        }
        HeadSpec.Kind kind = head.kind().orElseGet(() -> kindOf(column, cells));
        return kind == HeadSpec.Kind.CLASS && head.classes().isEmpty()
                ? withClasses(head.withKind(kind), cells)
                : head.withKind(kind);
    }

    private static boolean isAmong(Set<String> words, String cell) {
        return words.contains(cell.toLowerCase(Locale.ROOT));
    }

    private HeadSpec.Kind kindOf(String column, List<String> cells) {
        char mark = spellings.of(Column.of(column, Kind.NUMBER));
        double[] numbers = cells.stream()
                .mapToDouble(cell -> isAmong(TRUE, cell) ? 1 : cell.matches("(?i)false|no") ? 0 : numberOf(cell, mark))
                .filter(number -> !Double.isNaN(number))
                .toArray();
        if (2 * numbers.length <= cells.size()) {
            return HeadSpec.Kind.CLASS;
        }
        if (Arrays.stream(numbers).allMatch(number -> number == 0 || number == 1)
                || Arrays.stream(numbers).allMatch(number -> Math.abs(number) == 1)) {
            return HeadSpec.Kind.BINARY;
        }
        long zeros = Arrays.stream(numbers).filter(number -> number == 0).count();
        return Arrays.stream(numbers).allMatch(number -> number >= 0)
                        && (double) zeros >= ZEROS_IN_AMOUNTS * numbers.length
                ? HeadSpec.Kind.AMOUNT
                : HeadSpec.Kind.NUMBER;
    }

    private static double numberOf(String cell, char mark) {
        try {
            return Numbers.parse(cell, mark);
        } catch (BadLine e) {
            // It is ambiguous or infinite, and fails with its line when it is read.
            return 0.5;
        }
    }

    private static HeadSpec withClasses(HeadSpec head, List<String> cells) {
        Set<String> classes = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        cells.forEach(cell -> classes.add(ClassNames.canonical(cell, Numbers.plain(cell))));
        if (classes.size() < 2 || classes.size() > HeadSpec.MOST_CLASSES) {
            throw new BadInputException("Head " + BadLine.quoted(head.name()) + " needs 2 to " + HeadSpec.MOST_CLASSES
                    + " classes, but the first records have " + classes.size() + ". List them in the setting `heads`.");
        }
        return head.with("classes", ValueType.NAMES.printer().apply(List.copyOf(classes)));
    }
}
