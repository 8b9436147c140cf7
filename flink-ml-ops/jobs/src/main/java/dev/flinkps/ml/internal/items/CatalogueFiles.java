package dev.flinkps.ml.internal.items;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.parser.FormatKind;
import dev.flinkps.ml.internal.reader.FormatNames;
import dev.flinkps.ml.internal.reader.InputFiles;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import dev.flinkps.ml.internal.reader.TextRecords;
import dev.flinkps.ml.internal.retrieve.Catalogue;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.Spellings;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import it.unimi.dsi.fastutil.objects.Object2IntOpenHashMap;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** A table of all items, in a file or a folder. It is read again when it has changed, and has then stayed the same for a moment. */
public final class CatalogueFiles implements CatalogueSource {
    private static final long PAUSE_MILLIS = 500;

    /** The first line of a single column is an item, unless it reads like this. */
    private static final Pattern HEADER_OF_IDS =
            Pattern.compile("\\p{L}[\\p{L} _.-]*(id|ids|key|sku)|id|ids|sku|items?");

    private final String location;
    private final Ids ids;
    private String seen = "";
    private String read = "";
    /** Those that most items of the catalogue have. */
    private List<String> usualColumns = List.of();

    public CatalogueFiles(String location, Ids ids) {
        this.location = location;
        this.ids = ids;
    }

    @Override
    public void update(Catalogue catalogue) throws IOException, InterruptedException {
        if (!seen.isEmpty()) {
            Thread.sleep(PAUSE_MILLIS);
        }
        InputFiles files = InputFiles.list(location);
        String before = seen;
        seen = files.stamp();
        if (seen.equals(read) || (!before.isEmpty() && !seen.equals(before))) {
            return;
        }
        read = seen;
        Map<String, RowCells> items = new HashMap<>();
        for (int file = 0; file < files.count(); file++) {
            read(files.stored(file), formatOf(files), items, catalogue);
        }
        // What was read of a file that is being written would delete the rest.
        if (InputFiles.list(location).stamp().equals(seen)) {
            requireUsualColumns(items.values());
            catalogue.retain(items.keySet());
            items.forEach(catalogue::put);
            catalogue.complete();
        }
    }

    /** Without a column, a filter against a value would pass every item, and a ranker would score them all wrongly. */
    private void requireUsualColumns(Collection<RowCells> items) {
        Object2IntOpenHashMap<String> counts = new Object2IntOpenHashMap<>();
        items.forEach(cells -> cells.names().forEach(name -> counts.addTo(name, 1)));
        List<String> lost =
                usualColumns.stream().filter(name -> !counts.containsKey(name)).toList();
        Require.that(
                lost.isEmpty() || items.isEmpty(),
                location + " no longer has " + BadLine.quoted(lost)
                        + ". To go on without that, start the server again.");
        usualColumns = items.isEmpty()
                ? usualColumns
                : counts.keySet().stream()
                        .filter(name -> 2 * counts.getInt(name) > items.size())
                        .sorted()
                        .toList();
    }

    /** A schema of the ids' names alone lets the reader find a header, and asks nothing else of the columns. */
    private RecordFormat formatOf(InputFiles files) throws IOException {
        FormatKind kind = FormatNames.of(files).orElse(FormatKind.CSV);
        RecordFormat format = RecordFormat.csv().with("format", kind.toString()).withLabels(Labels.OPTIONAL);
        Require.that(format.isTable(), location + " must be a table of items, and not " + kind + ".");
        return format.with("schema", Schema.ofIgnored(ids.names()).toJson());
    }

    private void read(RecordFile.Stored stored, RecordFormat format, Map<String, RowCells> items, Catalogue catalogue)
            throws IOException {
        RecordFile file = RecordFile.of(stored, format.unwrap());
        Spellings spellings = format.unwrap().isTyped() || !(file instanceof TextRecords.File text)
                ? null
                : text.parser().spellings();
        long bytes = 0;
        try (Records records = file.open(0, 0)) {
            while (records.next()) {
                try {
                    TableRow row = records.cells();
                    if (row == null || row.hasOnly(slot -> false)) {
                        continue;
                    }
                    RowCells cells = catalogue.compacted(RowCells.of(row, spellings));
                    String id = ids.among(cells.names()).orElse(null);
                    if (id == null && spellings != null && cells.names().size() == 1) {
                        id = cells.names().get(0);
                        if (!HEADER_OF_IDS.matcher(id).matches()) {
                            read(stored, format.with("columns", ids.names().get(0)), items, catalogue);
                            return;
                        }
                    }
                    if (id == null) {
                        throw new BadLine(ids.lackIn(cells.names()));
                    }
                    String name = Ids.nameOf(cells.text(id));
                    RowCells earlier = items.put(name, cells);
                    if (earlier != null && !earlier.equals(cells)) {
                        throw new BadLine("the item " + BadLine.quoted(name) + " comes again, with other values");
                    }
                    bytes += Catalogue.bytesOf(name, cells);
                    catalogue.requireRoomFor(bytes, items.size());
                } catch (BadLine e) {
                    throw new BadInputException(
                            stored.name() + ":" + records.number() + ": " + e.getMessage() + ".", e);
                }
            }
        }
    }

    @Override
    public void close() {}
}
