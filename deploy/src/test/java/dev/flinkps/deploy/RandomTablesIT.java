package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.sql.internal.ScalarScoring;
import dev.flinkps.sql.internal.SharedModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** A random table gets one score for each row as Parquet from pyarrow, as JSON lines, as a request, and as the values of a SQL row. */
class RandomTablesIT {
    private static final int TABLES = 8;

    /** The column {@code floated} holds ids as pandas does once one is missing. */
    private static final String WRITE_PARQUET = """
            import json, pathlib, pyarrow as pa, pyarrow.parquet as pq
            for path in pathlib.Path().glob("*.jsonl"):
                table = pa.Table.from_pylist([json.loads(line) for line in path.open(encoding="utf-8")])
                at = table.schema.get_field_index("floated")
                table = table.set_column(at, "floated", table["floated"].cast(pa.list_(pa.float64())))
                pq.write_table(table, path.with_suffix(".parquet"), row_group_size=25)
            """;

    @TempDir
    static Path folder;

    static IntStream seeds() {
        return IntStream.range(0, TABLES);
    }

    @BeforeAll
    static void write() throws Exception {
        for (int seed = 0; seed < TABLES; seed++) {
            List<String> lines = new ArrayList<>();
            for (Object row : new RandomTable(seed).rows()) {
                lines.add(new ObjectMapper().writeValueAsString(row));
            }
            Files.write(folder.resolve(seed + ".jsonl"), lines);
        }
        new Processes(folder).run(List.of(Processes.python(), "-c", WRITE_PARQUET));
    }

    private static List<Double> predict(Path model, String file) {
        Run run = Run.of("predict --model-dir", model, "--data", folder.resolve(file));
        assertThat(run.code()).as(run.err()).isZero();
        assertThat(run.err()).doesNotContain("lacks");
        return run.out().lines().map(Double::valueOf).toList();
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void allWaysGiveOneScore(int seed) throws Exception {
        Path model = folder.resolve("model-" + seed);
        Run.jsonOf("train --data " + folder.resolve(seed + (seed % 2 == 0 ? ".parquet" : ".jsonl")) + " --output "
                + model);
        List<Double> scores = predict(model, seed + ".jsonl");
        assertThat(Set.copyOf(scores)).hasSizeGreaterThan(RandomTable.ROWS / 2);

        assertThat(predict(model, seed + ".parquet")).as("Parquet").isEqualTo(scores);
        try (Served served = Served.of(LiveModel.at(model.toString()))) {
            assertThat(served.ask("predict", Files.readAllLines(folder.resolve(seed + ".jsonl")))
                            .json()
                            .get("predictions"))
                    .as("request")
                    .map(JsonNode::asDouble)
                    .isEqualTo(scores);
        }
        ScalarScoring function = new ScalarScoring();
        try {
            List<Double> inSql = new ArrayList<>();
            for (Object[] arguments : new RandomTable(seed).sqlArguments()) {
                inSql.add(function.apply(
                        model.toString(), arguments, (scorer, text) -> SharedModel.widened(scorer.score(text))));
            }
            assertThat(inSql).as("SQL").isEqualTo(scores);
        } finally {
            function.close();
        }
    }
}
