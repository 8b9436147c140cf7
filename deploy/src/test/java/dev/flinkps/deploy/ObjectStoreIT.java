package dev.flinkps.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.cli.Run;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.Scoring;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Models, versions, input and checkpoints on a real S3 server, through each of Flink's two plugins. */
class ObjectStoreIT {
    @TempDir
    static Path folder;

    private static ObjectStore s3;

    @BeforeAll
    static void start() throws Exception {
        s3 = new ObjectStore(folder.resolve("s3"));
        s3.connect();
        Run.jsonOf("generate --rows 2000 --features 500 --output " + folder.resolve("clicks"));
    }

    @AfterAll
    static void stop() {
        if (s3 != null) {
            s3.close();
        }
    }

    private static String train(String options) {
        return "train --epochs 2 --data " + folder.resolve("clicks") + " " + options;
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3a", "s3p"})
    void aModelWithManyPartsIsSavedOverwrittenAndWarmStarted(String scheme) throws Exception {
        String remote = scheme + "://bucket/" + scheme + "/model";
        String local = folder.resolve(scheme).toString();
        Run.jsonOf(train("--output " + remote));
        Run.of(train("--output " + remote)).isRefused("already holds a model");
        for (String model : List.of(remote, local)) {
            Run.jsonOf(train("--model fm --servers 8 --overwrite --output " + model));
            Run.jsonOf(train("--model fm --servers 3 --overwrite --warm-start " + model + " --output " + model));
        }
        assertThat(Run.jsonOf("inspect " + remote).get("model_sha256").asText())
                .isEqualTo(Models.open(local).sha256());
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3a", "s3p"})
    void versionsArePublishedCompactedAndFollowed(String scheme) throws Exception {
        String root = scheme + "://bucket/" + scheme;
        String publish = "--publish-every 4rounds --batch-size 100 --keep 2 --keep-for 0s --publish " + root
                + "/versions --output " + root + "/last";
        Run.jsonOf(train(publish));
        Run.jsonOf(train(publish + " --overwrite --lr 0.5"));
        assertThat(Models.versions(root + "/versions")).hasSizeLessThan(6).contains(10L);
        StreamExecutionEnvironment env = StreamExecutionEnvironment.createLocalEnvironment(
                1,
                Configuration.fromMap(Map.of("jobmanager.bind-host", "127.0.0.1", "rest.bind-address", "127.0.0.1")));
        assertThat(Scoring.fromDirectory(root + "/versions")
                        .score(
                                "score",
                                env.fromSequence(1, 1),
                                (key, model) -> model.value("weights", key, 0),
                                Types.FLOAT)
                        .executeAndCollect(2))
                .singleElement()
                .matches(score -> score.f1 != 0)
                .extracting(score -> score.f1)
                .isEqualTo(Models.open(root + "/last").view().value("weights", 1, 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3a", "s3p"})
    void aRollbackHoldsAgainstAnotherRun(String scheme) throws Exception {
        String versions = scheme + "://bucket/" + scheme + "/rolled-back";
        String publish = "--overwrite --publish " + versions + " --output " + folder.resolve("rolled-" + scheme);
        Run.jsonOf(train(publish));
        Run.jsonOf("rollback --to 1 " + versions);
        assertThat(Run.jsonOf(train(publish + " --warm-start " + versions))
                        .get("versions_held_back")
                        .asInt())
                .as("one at the warm start, and one for each epoch")
                .isEqualTo(3);
        assertThat(Run.jsonOf("rollback --release " + versions).get("released").asBoolean())
                .isTrue();
        assertThat(Models.servedVersion(versions)).hasValue(3);
        assertThat(Models.openVersion(versions).value("weights", 1, 0))
                .isNotZero()
                .isEqualTo(Models.openVersion(versions, 1).value("weights", 1, 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3a", "s3p"})
    void aWatchedFolderResumesFromCheckpointsWithInjectedEntropy(String scheme) throws Exception {
        String root = scheme + "://bucket/" + scheme;
        String watch = "train --watch --resume --format libsvm --stop-after 2s --data " + root + "/in --output " + root
                + "/online --checkpoint-dir " + scheme + "://bucket/_entropy_/" + scheme;
        for (int file = 1; file <= 2; file++) {
            org.apache.flink.core.fs.Path path = new org.apache.flink.core.fs.Path(root + "/in/" + file);
            try (OutputStream out = path.getFileSystem().create(path, FileSystem.WriteMode.OVERWRITE)) {
                out.write("1 1:1\n".getBytes(UTF_8));
            }
            int expected = file;
            Await.until(
                    "the file is learned",
                    () -> Run.jsonOf(watch).get("examples").asInt() >= expected);
        }
        JsonNode result = Run.jsonOf(watch);
        assertThat(result.get("resumed_from_examples").asInt()).isEqualTo(2);
        assertThat(result.get("examples").asInt()).isEqualTo(2);
    }

    @Test
    void predictionsThroughPrestoAreRefusedBeforeTheJobStarts() {
        Run.of(
                        "train --watch --format libsvm --data s3p://bucket/none --output s3p://bucket/out --predictions s3p://bucket/scores")
                .isRefused("flink-s3-fs-hadoop");
    }
}
