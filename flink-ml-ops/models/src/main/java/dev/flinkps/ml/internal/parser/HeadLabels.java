package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;

import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.PlainNumber;
import dev.flinkps.ml.internal.table.Spellings;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Spec;
import java.util.List;
import java.util.Optional;

/** Reads the labels of a format's heads from the rows of a table. */
final class HeadLabels {
    private final List<HeadSpec> heads;
    private final Roles roles;
    private final Spellings spellings;
    private final List<Target> targets;
    private final PlainNumber plain = new PlainNumber();
    private final int[] parents;
    private final int[] slots;
    private final char[] marks;

    HeadLabels(Roles roles, Spellings spellings) {
        this.roles = roles;
        this.spellings = spellings;
        heads = roles.format().heads();
        targets = heads.stream()
                .map(head -> new Target(formatOf(head, roles.format()), Names::isMissing))
                .toList();
        parents = heads.stream().mapToInt(head -> head.parentAmong(heads)).toArray();
        slots = new int[heads.size()];
        marks = new char[heads.size()];
    }

    private static Format formatOf(HeadSpec head, Format all) {
        Spec spec = Spec.EMPTY.with(FORMAT, "csv");
        spec = head.positive().isPresent() ? spec.with(POSITIVE, head.positive().get()) : spec;
        spec = head.classes().isEmpty() ? spec : spec.with(CLASSES, head.classes());
        return Format.of(spec)
                .withLabels(
                        all.isOnlyScored()
                                ? LabelRule.OPTIONAL
                                : head.kind().equals(Optional.of(HeadSpec.Kind.BINARY))
                                        ? LabelRule.BINARY_OR_NONE
                                        : LabelRule.NUMBER_OR_NONE);
    }

    void bind(List<String> names) {
        List<String> columns = roles.labelNames(names);
        for (int head = 0; head < slots.length; head++) {
            slots[head] = heads.get(head).isDropped() ? -1 : names.indexOf(columns.get(head));
            marks[head] = slots[head] < 0 ? Numbers.UNKNOWN : spellings.of(Column.of(columns.get(head), Kind.NUMBER));
        }
    }

    /** NaN for a head whose label is missing. */
    float[] read(TableRow row) throws BadLine {
        float[] labels = new float[slots.length];
        for (int head = 0; head < slots.length; head++) {
            try {
                labels[head] = slots[head] < 0 ? Float.NaN : read(row, head);
            } catch (BadLine e) {
                throw new BadLine(e.getMessage() + "; if it is right, give head "
                                + BadLine.quoted(heads.get(head).name())
                                + " its kind or its classes in the setting `heads`")
                        .inColumn(row.names().get(slots[head]));
            }
            if (parents[head] >= 0 && slots[head] >= 0 && labels[parents[head]] <= 0) {
                requireNone(head, labels[head]);
                labels[head] = labels[head] > 0 ? labels[head] : 0;
            }
        }
        return labels;
    }

    private void requireNone(int head, float label) throws BadLine {
        if (label > 0 && roles.format().isLearned()) {
            throw new BadLine("head " + BadLine.quoted(heads.get(head).name()) + " has a label above 0, but is given "
                    + BadLine.quoted(heads.get(parents[head]).name())
                    + ", whose label is 0 (if that can happen, leave out \"given\")");
        }
    }

    private float read(TableRow row, int head) throws BadLine {
        Target target = targets.get(head);
        target.clear();
        if (target.takesAnyNumber() && row.readPlain(slots[head], plain, false)) {
            target.setLabel(plain.value());
        } else {
            target.setLabel(RowReader.single(row, slots[head]), marks[head]);
        }
        float label = target.checkedLabel();
        if (label < 0
                && !roles.format().isOnlyScored()
                && heads.get(head).kind().equals(Optional.of(HeadSpec.Kind.AMOUNT))) {
            throw new BadLine("the amount " + label + " is below 0");
        }
        return label;
    }
}
