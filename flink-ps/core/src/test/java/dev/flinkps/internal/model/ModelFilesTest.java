package dev.flinkps.internal.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Claim;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.LocalFolder;
import dev.flinkps.internal.hash.KeyHash;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.MemoryRowStore;
import dev.flinkps.internal.store.TableShard;
import dev.flinkps.internal.wire.RowBatch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import dev.flinkps.model.Model;
import dev.flinkps.table.Initializer;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ModelFilesTest {
    private static final ParameterTable TABLE =
            ParameterTable.sparse("w", 2).updatedBy(Updates.adagrad(1)).initializedBy(Initializer.uniform(1));

    @TempDir
    Path directory;

    private static List<ServerTables> servers(int count, ParameterTable table) {
        Worker<Long, Void> unused = new Worker<>() {
            @Override
            public void request(List<Long> batch, Request request) {}

            @Override
            public void compute(List<Long> batch, Step<Void> step) {}
        };
        return IntStream.range(0, count)
                .mapToObj(server -> new ServerTables(
                        ServerPlan.of(TrainingPlan.of(unused, table), false),
                        new Sharding(16, count),
                        server,
                        4000,
                        name -> new MemoryRowStore()))
                .toList();
    }

    private static TableShard owner(List<ServerTables> servers, long key) {
        return servers.get(servers.get(0).sharding().serverOf(key)).all().get(0);
    }

    private static List<ServerTables> push(List<ServerTables> servers, long from, long to) {
        LongStream.range(from, to)
                .forEach(key -> owner(servers, key)
                        .apply(
                                List.of(new TableShard.Pushed(
                                        new RowBatch(new long[] {key}, new float[] {3, (float) key}))),
                                0));
        return servers;
    }

    private static float[] read(List<ServerTables> servers, long key) {
        return owner(servers, key).read(new long[] {key}, new int[1]);
    }

    private Model save(List<ServerTables> servers, String run, boolean overwrite) throws IOException {
        Folder folder = new LocalFolder(directory);
        List<Manifest.Table> pieces = new ArrayList<>();
        for (ServerTables server : servers) {
            PartWriter writer = new PartWriter(folder, server.all().get(0).shape(), 3000);
            server.all().get(0).forEachRow(writer);
            pieces.add(writer.finish());
        }
        String replaces = overwrite ? ModelCommit.runIn(folder).orElse("") : null;
        Claim claim = assertDoesNotThrow(() -> Claim.take(folder, "model", "job", () -> {}));
        new ModelCommit(replaces, Map.of("a", "\"b\""))
                .commit(folder, claim, run, pieces, new Progress(9, 5, Metrics.NONE.plus("loss", 2, 4), List.of()));
        return Model.open(directory);
    }

    private List<ServerTables> load(int count, ParameterTable table) throws IOException {
        Folder folder = new LocalFolder(directory);
        List<ServerTables> servers = servers(count, table);
        for (ServerTables server : servers) {
            assertThat(WarmStart.of(folder, List.of(table)).load(folder, server))
                    .isEqualTo(9);
        }
        return servers;
    }

    @Test
    void aModelFromThreeServersLoadsIntoTwoAndGoesOnWithItsSlots() throws IOException {
        List<ServerTables> three = push(servers(3, TABLE), -500, 500);
        save(three, "a", false);
        List<ServerTables> two = load(2, TABLE);
        LongStream.range(-500, 550).forEach(key -> assertThat(read(two, key)).isEqualTo(read(three, key)));
        assertThat(save(push(two, 0, 550), "a", false).sha256())
                .isEqualTo(save(push(three, 0, 550), "a", false).sha256());
    }

    @Test
    void anotherOptimizerTakesTheValuesAlone() throws IOException {
        List<ServerTables> trained = push(servers(1, TABLE), 1, 2);
        save(trained, "a", false);
        List<ServerTables> loaded = push(load(1, TABLE.updatedBy(Updates.momentum(1, 0.9))), 1, 2);
        assertThat(read(loaded, 1)[0]).isEqualTo(read(trained, 1)[0] - 3);
    }

    @Test
    void rowsComeBackInKeyOrderWithTheManifestsFacts() throws IOException {
        Model model = save(push(servers(3, TABLE), -500, 500), "a", false);
        List<Long> keys = new ArrayList<>();
        model.forEachRow("w", (key, values) -> keys.add(key));
        assertThat(keys).isEqualTo(LongStream.range(-500, 500).boxed().toList());
        assertThat(model.properties()).isEqualTo(Map.of("a", "\"b\""));
        assertThat(model.progress().metrics().mean("loss")).isEqualTo(0.5);
    }

    @Test
    void anotherRunsModelIsReplacedOnlyWhenAskedAndLeavesNoParts() throws IOException {
        String first = save(push(servers(2, TABLE), 0, 10), "a", false).sha256();
        assertThatThrownBy(() -> save(push(servers(1, TABLE), 0, 3), "b", false))
                .hasMessageContaining("already holds a model");
        assertThat(Model.open(directory).sha256()).isEqualTo(first);
        assertThat(Model.open(directory).view().value("w", 9, 0)).isNotZero();
        assertThat(save(push(servers(1, TABLE), 0, 3), "b", true).rows("w")).isEqualTo(3);
        assertThat(new LocalFolder(directory).list("parts")).hasSize(1);
    }

    @Test
    void damageNamesItsFile() throws IOException {
        Model model = save(push(servers(1, TABLE), 0, 3), "a", false);
        Path part = directory.resolve(new LocalFolder(directory).list("parts").get(0));
        byte[] bytes = Files.readAllBytes(part);
        bytes[bytes.length - 1]++;
        Files.write(part, bytes);
        assertThatThrownBy(() -> model.view()).hasMessageContaining(part + " is damaged");
        Files.delete(part);
        assertThatThrownBy(() -> model.view()).hasMessageContaining(part + " is missing");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "\"version\" : 2|\"version\" : 3|format version 3",
                "\"version\" : 2|\"version\" : 1|its checksum is wrong",
                "checksum|checksun|its checksum is wrong",
                "\"a\" :|\"c\" :|its checksum is wrong",
                "parts/w|../w|its checksum is wrong",
                "\"tables\"|\"x\"|damaged",
                "flink-ps-model|other|not the manifest"
            })
    void aManifestThatCannotBeTrustedIsRefused(String from, String to, String message) throws IOException {
        save(push(servers(1, TABLE), 0, 3), "a", false);
        Path manifest = directory.resolve(Manifest.FILE);
        Files.writeString(manifest, Files.readString(manifest).replace(from, to));
        assertThatThrownBy(() -> Model.open(directory))
                .isInstanceOf(BadInputException.class)
                .hasMessageContaining(message);
    }

    @Test
    void aManifestWithoutAChecksumStillCannotNameOtherFiles() throws IOException {
        save(push(servers(1, TABLE), 0, 3), "a", false);
        Path manifest = directory.resolve(Manifest.FILE);
        Files.writeString(
                manifest,
                Files.readString(manifest)
                        .replace("\"version\" : 2", "\"version\" : 1")
                        .replace("checksum", "other")
                        .replace("parts/w", "../w"));
        assertThatThrownBy(() -> Model.open(directory)).hasMessageContaining("not the name of a part");
    }

    @Test
    void otherLineEndsAreNoDamage() throws IOException {
        String sha256 = save(push(servers(1, TABLE), 0, 3), "a", false).sha256();
        Path manifest = directory.resolve(Manifest.FILE);
        Files.writeString(manifest, Files.readString(manifest).replace("\n", "\r\n"));
        assertThat(Model.open(directory).sha256()).isEqualTo(sha256);
    }

    @Test
    void aServerOfAWarmStartReadsOnlyThePartsThatMayHaveItsRows() throws IOException {
        List<ServerTables> saved = push(servers(4, TABLE), 0, 100);
        save(saved, "a", false);
        Folder folder = new LocalFolder(directory);
        for (Manifest.Part part : Manifest.read(folder).tables().get(0).parts()) {
            if (part.lowestHash() > KeyHash.HIGHEST / 2) {
                folder.delete(part.file());
            }
        }
        List<ServerTables> two = servers(2, TABLE);
        WarmStart start = WarmStart.of(folder, List.of(TABLE));
        start.load(folder, two.get(0));
        assertThat(two.get(0).all().get(0).rowCount())
                .isEqualTo(saved.get(0).all().get(0).rowCount()
                        + saved.get(1).all().get(0).rowCount());
        assertThatThrownBy(() -> start.load(folder, two.get(1))).hasMessageContaining("is missing");
    }

    @Test
    void anotherWidthIsRefused() throws IOException {
        save(push(servers(1, TABLE), 0, 3), "a", false);
        assertThatThrownBy(() -> load(1, ParameterTable.sparse("w", 3))).hasMessageContaining("width 2");
    }
}
