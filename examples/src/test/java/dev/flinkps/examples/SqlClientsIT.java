package dev.flinkps.examples;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.cli.Main;
import dev.flinkps.cli.internal.http.HttpServer;
import dev.flinkps.cli.internal.http.ModelRoutes;
import dev.flinkps.cli.internal.served.ServedModels;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.harness.FlinkCluster;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.catalog.CatalogModel;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogModel;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.functions.AsyncPredictFunction;
import org.apache.flink.table.functions.FunctionContext;
import org.apache.flink.util.CollectionUtil;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Flink SQL asks a model by its own means, and gets what the command line prints. */
class SqlClientsIT {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    @TempDir
    Path folder;

    private static List<String> run(String command) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        assertThat(Main.run(new PrintWriter(out), new PrintWriter(err), command.split(" ", -1)))
                .as(err.toString())
                .isZero();
        return out.toString().lines().toList();
    }

    private String train(String options) throws IOException {
        Random random = new Random(1);
        Files.write(
                folder.resolve("log.csv"),
                Stream.concat(
                                Stream.of("user,item,label"),
                                IntStream.range(0, 1000)
                                        .mapToObj(row -> "u%d,i%d,%d"
                                                .formatted(
                                                        row % 50,
                                                        2 * random.nextInt(40) + row % 2,
                                                        Math.min(1, random.nextInt(4)))))
                        .toList());
        run("train --epochs 2 --data %s/log.csv --output %<s/model ".formatted(folder) + options);
        return folder.resolve("model").toString();
    }

    private static List<String> rowsOf(TableEnvironment tables, String query) {
        return CollectionUtil.iteratorToList(tables.executeSql(query).collect()).stream()
                .map(row -> IntStream.range(0, row.getArity())
                        .mapToObj(at -> String.valueOf(row.getField(at)))
                        .collect(Collectors.joining("\t")))
                .toList();
    }

    /** SQL cannot know what a user has had, so the command is told of nothing either. */
    @Test
    void vectorSearchGivesTheItemsOfRecommend() throws Exception {
        String model = train("--model two-tower");
        Path nothing = Files.writeString(folder.resolve("others.csv"), "user,item,label\nu49,i1,1\n");
        StreamTableEnvironment tables =
                StreamTableEnvironment.create(FLINK.environment().setParallelism(1));
        tables.executeSql("CREATE TEMPORARY FUNCTION ps_user AS 'dev.flinkps.sql.UserVector'");
        tables.executeSql(
                "CREATE TABLE items (item STRING, vector ARRAY<FLOAT>) WITH ('connector' = 'flink-ps-items', 'path' = '"
                        + model + "')");

        assertThat(rowsOf(tables, """
                SELECT v.user_id, item, CAST(score AS FLOAT)
                FROM (SELECT user_id, ps_user('%s', user_id) AS taste FROM (VALUES ('u1'), ('u2'), ('u_')) AS visits (user_id)) AS v,
                  LATERAL TABLE(VECTOR_SEARCH(TABLE items, DESCRIPTOR(vector), v.taste, 5))""".formatted(model)))
                .hasSize(15)
                .isEqualTo(run(
                        "recommend --user u1 --user u2 --user u_ --top 5 --model-dir " + model + " --data " + nothing));
    }

    @Test
    void flinksTritonClientGetsTheScoresOfPredict() throws Exception {
        String jar = System.getenv("FLINK_PS_TRITON");
        Assumptions.assumeTrue(jar != null, "FLINK_PS_TRITON does not name the jar of flink-model-triton");
        String model = train("--model fm");
        Path asked = Files.writeString(
                folder.resolve("asked.jsonl"),
                "{\"user\": \"u1\", \"item\": \"i3\"}\n{\"user\": \"u2\", \"item\": \"i8\"}\n");
        HttpServer.Settings settings = new HttpServer.Settings(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                null,
                null,
                10_000,
                Duration.ofMinutes(1),
                16);
        try (LiveModel live = LiveModel.at(model);
                ServedModels models = ServedModels.of(live, ServedModels.Settings.NONE);
                HttpServer server = new HttpServer(settings, new ModelRoutes(models, 10))) {
            AsyncPredictFunction client =
                    tritonClient(Path.of(jar), "http://127.0.0.1:" + server.port() + "/v2/models");
            client.open(new FunctionContext(null));
            List<String> scores = new ArrayList<>();
            for (String record : Files.readAllLines(asked)) {
                client.asyncPredict(GenericRowData.of(StringData.fromString(record)))
                        .get()
                        .forEach(row -> scores.add(String.valueOf(row.getFloat(0))));
            }
            client.close();

            assertThat(scores).hasSize(2).isEqualTo(run("predict --model-dir " + model + " --data " + asked));
        }
    }

    /**
     * In Flink 2.3.0 the provider refuses every model, since it compares a column's type with null. So this takes the provider's function without that
     * check. The request and the reading of the answer are Flink's own.
     */
    private AsyncPredictFunction tritonClient(Path jar, String endpoint) throws Exception {
        Path source = Files.writeString(folder.resolve("Unchecked.java"), """
                import org.apache.flink.configuration.ReadableConfig;
                import org.apache.flink.table.catalog.ResolvedSchema;
                import org.apache.flink.table.factories.ModelProviderFactory;
                import org.apache.flink.table.types.logical.LogicalType;

                public class Unchecked extends org.apache.flink.model.triton.TritonInferenceModelFunction {
                    public Unchecked(ModelProviderFactory.Context context, ReadableConfig options) { super(context, options); }

                    @Override
                    protected void validateSingleColumnSchema(ResolvedSchema schema, LogicalType type, String side) {}
                }""");
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                jar + File.pathSeparator + System.getProperty("java.class.path"),
                                source.toString()))
                .isZero();
        Map<String, String> options = Map.of("endpoint", endpoint, "model-name", "model");
        ResolvedSchema input = ResolvedSchema.of(Column.physical("record", DataTypes.STRING()));
        ResolvedSchema output = ResolvedSchema.of(Column.physical("score", DataTypes.FLOAT()));
        CatalogModel declared = CatalogModel.of(
                Schema.newBuilder().fromResolvedSchema(input).build(),
                Schema.newBuilder().fromResolvedSchema(output).build(),
                options,
                null);
        ClassLoader loader = new URLClassLoader(
                new URL[] {jar.toUri().toURL(), folder.toUri().toURL()},
                getClass().getClassLoader());
        return (AsyncPredictFunction) loader.loadClass("Unchecked")
                .getConstructors()[0]
                .newInstance(
                        new FactoryUtil.DefaultModelProviderContext(
                                ObjectIdentifier.of("catalog", "database", "clicks"),
                                ResolvedCatalogModel.of(declared, input, output),
                                new Configuration(),
                                loader,
                                true),
                        Configuration.fromMap(options));
    }
}
