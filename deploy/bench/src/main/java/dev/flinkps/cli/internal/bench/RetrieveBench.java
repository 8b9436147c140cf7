package dev.flinkps.cli.internal.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.internal.files.ScratchDirectory;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.internal.formulas.Towers;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.items.CatalogueFiles;
import dev.flinkps.ml.internal.items.CatalogueSource;
import dev.flinkps.ml.internal.retrieve.Candidate;
import dev.flinkps.ml.internal.retrieve.Catalogue;
import dev.flinkps.ml.internal.retrieve.ItemFilter;
import dev.flinkps.ml.internal.retrieve.OwnItems;
import dev.flinkps.ml.internal.retrieve.Retriever;
import dev.flinkps.ml.internal.retrieve.TowerInputs;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.vectors.Best;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.VersionReader;
import it.unimi.dsi.fastutil.longs.LongSets;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "retrieve",
        description =
                "Follow a folder's versions with the index of items, and compare its search with the exact one in each.")
final class RetrieveBench extends ReportingCommand {
    private static final int TOP = 20;

    /** For each version, so many users calibrate the index, and as many others are measured. */
    private static final int USERS = 128;

    @Option(
            names = "--model-dir",
            required = true,
            paramLabel = "DIR",
            description = "The local versions of a two-tower model.")
    private Path versions = Path.of("");

    @Option(names = "--items", required = true, paramLabel = "FILE", description = "The catalogue.")
    private String items = "";

    @Option(names = "--users", required = true, paramLabel = "FILE", description = "A user's id on each line.")
    private Path users = Path.of("");

    @Option(
            names = "--filter",
            required = true,
            paramLabel = "JSON",
            description = "Also measure the last version with this filter.")
    private String filter = "";

    @Option(
            names = "--vectors",
            paramLabel = "DIR",
            description = "Write the last version's vectors here as raw floats, for a peer.")
    private @Nullable Path vectors;

    private record Figures(double recall, double searchMillis, double scanMillis, int shortestList) {}

    @Override
    public Integer call() throws Exception {
        List<String> names = Files.readAllLines(users);
        AtomicReference<Optional<TowerInputs>> model = new AtomicReference<>(Optional.empty());
        Catalogue catalogue = new Catalogue();
        List<Figures> all = new ArrayList<>();
        try (ScratchDirectory scratch = new ScratchDirectory();
                VersionReader reader = VersionReader.following(scratch.path(), Duration.ofMillis(20));
                Retriever retriever =
                        new Retriever(model::get, catalogue, new OwnItems(any -> Optional.empty()), terminal::say)) {
            Files.createSymbolicLink(
                    scratch.path().resolve("chunks"), versions.resolve("chunks").toAbsolutePath());
            List<float[]> queries = List.of();
            for (long number : Models.versions(versions.toString())) {
                TowerInputs sides = reveal(number, scratch.path(), reader);
                if (!catalogue.isWhole()) {
                    new CatalogueFiles(items, CatalogueSource.Ids.of(null, sides.itemColumn())).update(catalogue);
                }
                model.set(Optional.of(sides));
                long start = System.nanoTime();
                retriever.catchUp();
                retriever.keepUp();
                report.put(
                        all.isEmpty() ? "build_seconds" : "follow_seconds", (double) (System.nanoTime() - start) / 1e9);
                queries = IntStream.range(2 * USERS * all.size(), 2 * USERS * (all.size() + 1))
                        .mapToObj(at ->
                                sides.userOf(List.of(RowCells.of(sides.userColumn(), names.get(at % names.size())))))
                        .map(user -> sides.towers().vectorOf(user, Towers.USER))
                        .toList();
                Retriever.View view = retriever.view().orElseThrow();
                queries.subList(0, USERS).forEach(query -> view.best(query, TOP, LongSets.EMPTY_SET, any -> true));
                retriever.keepUp();
                all.add(measure(view, queries.subList(USERS, 2 * USERS), any -> true));
                terminal.say("Version " + number + ": " + all.get(all.size() - 1));
            }
            Retriever.View last = retriever.view().orElseThrow();
            put(
                    all,
                    measure(
                            last,
                            queries,
                            new ItemFilter(
                                    new ObjectMapper().readTree(filter),
                                    catalogue.columns(),
                                    any -> Optional.empty())));
            if (vectors != null) {
                write(vectors.resolve("users.f32"), queries.toArray(float[][]::new));
                write(
                        vectors.resolve("items.f32"),
                        last.vectorsOf(last.scan(queries.get(0), catalogue.size(), any -> true)));
            }
        }
        report.print(terminal.out());
        return 0;
    }

    /** Lets the reader see one more version. */
    private TowerInputs reveal(long number, Path followed, VersionReader reader)
            throws IOException, InterruptedException {
        Path commit = Path.of("versions", number + ".json");
        Files.createDirectories(followed.resolve("versions"));
        Files.createSymbolicLink(
                followed.resolve(commit), versions.resolve(commit).toAbsolutePath());
        while (reader.current().filter(version -> version.number() == number).isEmpty()) {
            Require.that(reader.problems() == 0, "Version " + number + " cannot be read.");
            Thread.sleep(10);
        }
        ModelVersion version = reader.current().orElseThrow();
        return new TowerInputs(String.valueOf(number), Spec.ofModel(version.properties()), version, Optional.empty());
    }

    private static Figures measure(Retriever.View view, List<float[]> queries, Predicate<RowCells> condition) {
        long start = System.nanoTime();
        List<List<Best.Hit<Candidate>>> exact =
                queries.stream().map(query -> view.scan(query, TOP, condition)).toList();
        long scanned = System.nanoTime();
        List<List<Best.Hit<Candidate>>> found = queries.stream()
                .map(query -> view.best(query, TOP, LongSets.EMPTY_SET, condition))
                .toList();
        long searched = System.nanoTime();
        long hits = IntStream.range(0, queries.size())
                .mapToLong(at ->
                        found.get(at).stream().filter(exact.get(at)::contains).count())
                .sum();
        return new Figures(
                (double) hits / exact.stream().mapToInt(List::size).sum(),
                (double) (searched - scanned) / 1e6 / queries.size(),
                (double) (scanned - start) / 1e6 / queries.size(),
                found.stream().mapToInt(List::size).min().orElseThrow());
    }

    private void put(List<Figures> all, Figures filtered) {
        report.put("versions", all.size())
                .put(
                        "recall",
                        all.stream().mapToDouble(Figures::recall).average().orElseThrow())
                .put(
                        "lowest_recall",
                        all.stream().mapToDouble(Figures::recall).min().orElseThrow())
                .put("last_recall", all.get(all.size() - 1).recall)
                .put("search_ms", medianOf(all, Figures::searchMillis))
                .put("scan_ms", medianOf(all, Figures::scanMillis))
                .put("ratio", medianOf(all, one -> one.scanMillis / one.searchMillis))
                .put(
                        "lowest_ratio",
                        all.stream()
                                .mapToDouble(one -> one.scanMillis / one.searchMillis)
                                .min()
                                .orElseThrow())
                .put("filtered_recall", filtered.recall)
                .put("filtered_ms", filtered.searchMillis)
                .put("filtered_shortest_list", filtered.shortestList);
    }

    private static double medianOf(List<Figures> all, ToDoubleFunction<Figures> figure) {
        return all.stream().mapToDouble(figure).sorted().toArray()[all.size() / 2];
    }

    private static void write(Path file, float[][] rows) throws IOException {
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
            for (float[] row : rows) {
                ByteBuffer bytes = ByteBuffer.allocate(row.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
                bytes.asFloatBuffer().put(row);
                out.write(bytes.array());
            }
        }
    }
}
