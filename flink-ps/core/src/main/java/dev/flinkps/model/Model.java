package dev.flinkps.model;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.LocalFolder;
import dev.flinkps.internal.model.Manifest;
import dev.flinkps.internal.model.MappedTable;
import dev.flinkps.internal.model.PartReader;
import dev.flinkps.metric.Progress;
import dev.flinkps.publish.ModelView;
import dev.flinkps.table.ParameterTable;
import java.io.IOException;
import java.nio.FloatBuffer;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A saved model, read without Flink. Damage is reported as a {@link BadInputException} that names the file. */
public final class Model {
    /** Picks rows. */
    @FunctionalInterface
    public interface RowFilter {
        boolean test(String table, long key);
    }

    private static final int BYTES_TO_FIND_ROW = 32;

    private final Folder folder;
    private final Manifest manifest;

    private Model(Folder folder, Manifest manifest) {
        this.folder = folder;
        this.manifest = manifest;
    }

    /** Whether a model has been saved to the directory. */
    public static boolean exists(Path directory) {
        return new LocalFolder(directory).exists(Manifest.FILE);
    }

    /** Reads the manifest. Rows are read, and their checksums verified, when they are asked for. */
    public static Model open(Path directory) throws IOException {
        Folder folder = new LocalFolder(directory);
        return new Model(folder, Manifest.read(folder));
    }

    /** The hash of all keys and values in table and key order. It does not depend on how they were sharded. */
    public String sha256() {
        return manifest.modelSha256();
    }

    /** Identifies the run that saved the model. */
    public String runId() {
        return manifest.run();
    }

    /** What the job chose to save beside the rows. */
    public Map<String, String> properties() {
        return Collections.unmodifiableMap(manifest.properties());
    }

    /** The progress of the run that saved the model, at its end. */
    public Progress progress() {
        return manifest.progress();
    }

    /** The names of the tables, sorted. */
    public List<String> tables() {
        return manifest.tables().stream().map(Manifest.Table::name).toList();
    }

    public int width(String table) {
        return table(table).width();
    }

    public long rows(String table) {
        return table(table).rows();
    }

    /** The name of the table's update function. */
    public String optimizer(String table) {
        return table(table).optimizer();
    }

    /** The shape of a dense table. Empty for any other. */
    public List<Integer> shape(String table) {
        return List.copyOf(table(table).tensorShape());
    }

    /** The values of a dense table in row-major order. Fails if it had neither an init nor a push. */
    public float[] tensor(String table) throws IOException {
        double size = shape(table).stream().mapToDouble(extent -> extent).reduce(1, (a, b) -> a * b);
        if (shape(table).isEmpty() || size > ParameterTable.MAX_CELLS || (double) rows(table) * width(table) < size) {
            throw new BadInputException(
                    "Table " + table + " in " + folder.location() + " does not hold a whole tensor.");
        }
        FloatBuffer values = FloatBuffer.allocate((int) size);
        forEachRow(table, (block, row) -> values.put(row, 0, Math.min(row.length, values.remaining())));
        return values.array();
    }

    /** Streams a table in key order, in bounded memory. */
    public void forEachRow(String table, ModelView.RowConsumer consumer) throws IOException {
        PartReader.forEachInKeyOrder(folder, table(table), consumer::accept);
    }

    /** Reads all tables into memory, for lookups by any number of threads. Each may hold at most 2^29 values. */
    public ModelView view() throws IOException {
        return view((table, key) -> true, true);
    }

    /** Reads the wanted rows into memory. The others count as zero. */
    public ModelView view(RowFilter wanted) throws IOException {
        return view(wanted, false);
    }

    private ModelView view(RowFilter wanted, boolean wantsAll) throws IOException {
        Map<String, LoadedTable> loaded = new HashMap<>();
        for (String table : tables()) {
            LoadedTable.Builder rows = new LoadedTable.Builder(table, width(table), wantsAll ? rows(table) : 0);
            forEachRow(table, (key, values) -> {
                if (wanted.test(table, key)) {
                    rows.add(key, values);
                }
            });
            loaded.put(table, rows.build());
        }
        return new LoadedModel(loaded, this::missing);
    }

    /**
     * Maps the files into memory, for lookups by any number of threads in a model of any size. Files on another file system are first
     * copied to the temporary folder. A lookup is several times slower than in a {@link #view}.
     */
    public ModelView mappedView() throws IOException {
        Map<String, MappedTable> mapped = new HashMap<>();
        for (Manifest.Table table : manifest.tables()) {
            mapped.put(table.name(), new MappedTable(folder, table));
        }
        return new MappedModel(mapped, this::missing);
    }

    /** A {@link #view} if that takes less than an eighth of the heap, and otherwise a {@link #mappedView}. */
    public ModelView fittingView() throws IOException {
        double bytes = manifest.tables().stream()
                .mapToDouble(table -> (double) table.rows() * (BYTES_TO_FIND_ROW + 4.0 * table.width()))
                .sum();
        return bytes < Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 8) ? view() : mappedView();
    }

    private BadInputException missing(String table) {
        return new BadInputException(
                "The model in " + folder.location() + " has no table " + table + ", only " + tables() + ".");
    }

    private Manifest.Table table(String name) {
        return manifest.tables().stream()
                .filter(table -> table.name().equals(name))
                .findAny()
                .orElseThrow(() -> missing(name));
    }
}
