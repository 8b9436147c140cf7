package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.ScoredBatch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stream learned 400 rows with a history, a shared column, experts and a head of each kind. */
class StoredHeadsTest {
    private static final Path STORED =
            Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.4/heads");

    private static void scoresAsItDid(Path model) {
        assertThat(Run.of("predict --model-dir", model, "--data", STORED.resolve("asked.csv"))
                        .out()
                        .lines())
                .containsExactly(
                        "0.31532326\t2.9857442\t103.05098\tmid",
                        "0.41623452\t4.1054964\t103.59572\tlow",
                        "0.5013521\t5.0933013\t104.07757\tlow",
                        "0.2822744\t1.9781966\t102.858\tmid");
    }

    private static DataInputDeserializer bytesOf(String name) throws IOException {
        return new DataInputDeserializer(Files.readAllBytes(STORED.resolve(name)));
    }

    @Test
    void theModelScoresAsItDid() {
        scoresAsItDid(STORED.resolve("model"));
    }

    @Test
    void theSavepointGivesTheSameModelWithOtherServers(@TempDir Path folder) throws IOException {
        Run.of(
                        "train --json --stop-after 1s --servers 2 --config",
                        STORED.resolve("job.yaml"),
                        "--data",
                        Files.createDirectory(folder.resolve("in")),
                        "--from-savepoint",
                        STORED.resolve("savepoint"),
                        "--publish",
                        folder.resolve("versions"),
                        "--output",
                        folder.resolve("model"))
                .json();

        scoresAsItDid(folder.resolve("model"));
    }

    @Test
    void anExampleAndItsScoresKeepEachHead() throws IOException {
        ScoredBatch scores = new ScoredBatch.FlinkType()
                .createTypeInfo(ScoredBatch.class, Map.of())
                .createSerializer(null)
                .deserialize(bytesOf("scores"));

        assertThat(SparseExample.CODEC.read(bytesOf("example"), 3))
                .isEqualTo(new SparseExample(1, new long[] {7, 9}, new float[] {1, 0.5f}, new int[] {0, 1})
                        .withLabels(1, Float.NaN, 2.5f)
                        .withId("a"));
        assertThat(scores.heads()).map(head -> scores.head(head).prediction(0)).containsExactly(0.25f, 3.5f);
    }
}
