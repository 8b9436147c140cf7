package dev.flinkps.ml.internal.reader;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.parser.ExpectedColumns;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.parser.SchemaSettler;
import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.Kind;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/** Compares the columns of some data with a schema that was settled on other data. */
public final class SchemaReview {
    private SchemaReview() {}

    public static void review(List<RecordFile.Stored> files, Format format, Consumer<String> warnings)
            throws IOException {
        if (format.schema().isEmpty()) {
            return;
        }
        Roles roles = Roles.of(format);
        SchemaSettler.settle(format, roles.schema(), new TableSample(), unused -> {});
        Set<List<String>> reported = new HashSet<>();
        for (RecordFile.Stored file : files) {
            TableSample sample = new TableSample();
            // The records of CSV do not differ in their columns.
            FileSample.add(RecordFile.of(file, format), sample, format.isTyped() ? 1.0 / files.size() : 1e-9);
            List<String> missing = sample.rows() == 0 ? List.of() : missingFrom(sample, roles, file.name());
            if (!missing.isEmpty() && reported.add(missing)) {
                warnings.accept(file.name() + " lacks the model's " + (missing.size() == 1 ? "column " : "columns ")
                        + BadLine.quoted(missing) + ", whose values count as missing.");
            }
        }
    }

    /** A field of JSON or an entry of a map that was rare in training may well be left out. */
    private static List<String> missingFrom(TableSample sample, Roles roles, String file) {
        Set<String> names = sample.cells().keySet();
        ExpectedColumns expected = new ExpectedColumns(roles);
        try {
            SchemaSettler.requireAnyFeature(roles.schema(), names);
            // Other files are checked whenever they are opened, but only its rows show the entries of a binary format's
            // maps.
            if (roles.format().is(FormatKind.PARQUET) || roles.format().is(FormatKind.AVRO)) {
                expected.requireInRecords(names, sample.rows());
            }
        } catch (BadInputException e) {
            throw new BadInputException(file + ": " + e.getMessage(), e);
        }

        return SchemaSettler.featuresOf(roles.schema()).stream()
                .filter(column -> !names.contains(column.name()) && (column.kind() != Kind.OPEN || !column.rare()))
                .filter(column -> !(column.rare() && roles.format().isJson()))
                .filter(column -> !(roles.format().isTyped() && isThereAsNested(column, sample, roles)))
                .map(Column::name)
                .filter(name -> !expected.mayLack(name))
                .toList();
    }

    /** A null gives a column the name of a whole struct or list, and a vector may be in a column or in its field. */
    private static boolean isThereAsNested(Column column, TableSample sample, Roles roles) {
        if (sample.cells().keySet().stream().anyMatch(name -> Names.isOrHolds(column.name(), name))) {
            return true;
        }
        int dot = column.name().lastIndexOf('.');
        if (dot < 0) {
            return false;
        }
        String outer = column.name().substring(0, dot);
        List<String> ofOuter = sample.cells().get(outer);
        return column.rare()
                || (ofOuter != null
                        && (ofOuter.isEmpty()
                                || roles.schema()
                                        .column(outer)
                                        .filter(found -> found.kind() == Kind.WEIGHTED)
                                        .isPresent()));
    }
}
