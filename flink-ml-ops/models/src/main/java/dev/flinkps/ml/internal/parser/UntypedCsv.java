package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.CATEGORICAL;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.CsvSplitter;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.internal.text.Numbers;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.table.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Gives the cells of CSV the {@link UntypedEncoding}. */
public final class UntypedCsv implements TableParser.Meaning {

    private enum Role {
        FEATURE,
        CATEGORY,
        LABEL,
        ID,
        WEIGHT,
        IGNORED
    }

    private record Column(String name, long key, Role role) {}

    private final Format format;
    private final CsvSplitter splitter;
    private final char separator;
    private final char decimalMark;
    private final UntypedEncoding features;
    /** Without names, as many as the longest record so far has. */
    private final List<Column> columns = new ArrayList<>();

    private final List<String> names;
    private final int label;

    public UntypedCsv(Format format, List<String> names, char separator, char decimalMark) {
        this.format = format;
        this.names = names;
        splitter = CsvSplitter.verbatim(
                names, separator, format.is(FormatKind.CRITEO) && format.labels() != LabelRule.BINARY ? 0 : -1);
        this.separator = separator;
        this.decimalMark = format.decimalMark(decimalMark);
        features = new UntypedEncoding(format);
        RowReader.requireDistinct(names);
        label = format.find(LABEL)
                .map(given -> find(Cells.normalized(given)))
                .orElseGet(() -> Roles.USUAL_LABELS.stream()
                        .mapToInt(names::indexOf)
                        .filter(at -> at >= 0)
                        .findFirst()
                        .orElse(-1));
        if (!format.isOnlyScored()) {
            if (label < 0) {
                throw new BadInputException(format.find(LABEL)
                                .map(name -> "There is no label column " + BadLine.quoted(name))
                                .orElse("Name the label column with the setting `label`")
                        + (names.isEmpty()
                                ? ". Without a header or the setting `columns`, give its position."
                                : ". The columns are " + BadLine.quoted(names) + "."));
            }
            Stream.of(CATEGORICAL, IGNORE, ID, WEIGHT)
                    .filter(setting -> !setting.equals(WEIGHT) || format.needsWeights())
                    .flatMap(setting -> format.names(setting).stream())
                    .filter(name -> find(name) < 0)
                    .findFirst()
                    .ifPresent(name -> {
                        throw new BadInputException(
                                "There is no column " + BadLine.quoted(name) + ", only " + BadLine.quoted(names) + ".");
                    });
        }
    }

    /** By name, or else by position. -1 if there is no such column. */
    private int find(String column) {
        if (names.contains(column) || !column.matches("[1-9][0-9]{0,4}")) {
            return names.indexOf(column);
        }
        return names.isEmpty() || Integer.parseInt(column) <= names.size() ? Integer.parseInt(column) - 1 : -1;
    }

    /** The label's column as scoring should look for it. */
    public Optional<String> labelName() {
        return label < 0 ? Optional.empty() : Optional.of(column(label).name).filter(name -> !name.isEmpty());
    }

    private Column column(int index) {
        for (int at = columns.size(); at <= index; at++) {
            String name = names.isEmpty() ? String.valueOf(at + 1) : names.get(at);
            columns.add(new Column(name, Keys.of(name), roleOf(at, name)));
        }
        return columns.get(index);
    }

    private Role roleOf(int index, String name) {
        Predicate<Setting<?>> listedIn =
                setting -> format.names(setting).stream().anyMatch(column -> find(column) == index);
        if (index == label || listedIn.test(ID)) {
            return index == label ? Role.LABEL : Role.ID;
        }
        if (listedIn.test(WEIGHT)) {
            return Role.WEIGHT;
        }
        // A column without a name holds row numbers.
        if (name.isEmpty() || listedIn.test(IGNORE)) {
            return Role.IGNORED;
        }
        return listedIn.test(CATEGORICAL) || (format.is(FormatKind.CRITEO) && name.startsWith("c"))
                ? Role.CATEGORY
                : Role.FEATURE;
    }

    /** Its files are never divided, since savepoints hold positions in whole files. */
    public RecordParser parser() {
        return new TableParser.Csv(
                splitter, Map.of(), this, new TableParser.Head(names, false, separator, Map.of(), true), false);
    }

    @Override
    public ParsedRecord read(TableRow row) throws BadLine {
        List<String> cells =
                IntStream.range(0, row.names().size()).mapToObj(splitter::text).toList();
        boolean commas = decimalMark == Numbers.UNKNOWN
                && splitter.separator() == ';'
                && cells.stream().noneMatch(cell -> cell.contains("."));
        features.clear();
        for (int i = 0; i < cells.size(); i++) {
            try {
                add(column(i), cells.get(i), commas ? ',' : decimalMark);
            } catch (BadLine e) {
                throw e.inColumn(column(i).name);
            }
        }
        return features.build();
    }

    private void add(Column column, String cell, char mark) throws BadLine {
        if (column.role == Role.LABEL) {
            features.target.setLabel(cell, Numbers.parse(cell, mark));
        } else if (column.role == Role.WEIGHT) {
            features.target.setWeight(cell, Numbers.parse(cell, mark));
        } else if (column.role == Role.ID) {
            features.target.setId(cell);
        } else if (column.role != Role.IGNORED && !UntypedEncoding.isMissing(cell)) {
            double number = column.role == Role.CATEGORY ? Double.NaN : Numbers.parse(cell, mark);
            if (Double.isNaN(number)) {
                features.addText(column.key, cell);
            } else {
                features.addNumber(column.key, number);
            }
        }
    }
}
