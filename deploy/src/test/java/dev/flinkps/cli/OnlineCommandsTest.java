package dev.flinkps.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OnlineCommandsTest {
    @TempDir
    Path folder;

    /** Vowpal Wabbit reaches 0.730. A model that stops learning does worse, and repeating the last label better. */
    @Test
    void onElec2LearningOnBeatsAFrozenModel() throws IOException {
        Path data = SharedData.file("elec2/elec.csv.gz");
        List<String> lines;
        try (InputStream in = new GZIPInputStream(Files.newInputStream(data))) {
            lines = new String(in.readAllBytes(), UTF_8).lines().toList();
        }
        double progressive = Run.of("train --json --label class --data", data, "--output", folder.resolve("online"))
                .json()
                .get("progressive_accuracy")
                .asDouble();
        int tenth = lines.size() / 10;
        Path start = Files.write(folder.resolve("start.csv"), lines.subList(0, tenth));
        Path rest = Files.write(
                folder.resolve("rest.csv"),
                Stream.concat(lines.stream().limit(1), lines.stream().skip(tenth))
                        .toList());
        double frozen = Run.of(
                        "train --json --epochs 5 --data", start, "--test", rest, "--output", folder.resolve("frozen"))
                .json()
                .get("test_accuracy")
                .asDouble();
        double repeating = IntStream.range(2, lines.size())
                .map(i -> lines.get(i).endsWith("1") == lines.get(i - 1).endsWith("1") ? 1 : 0)
                .average()
                .orElseThrow();

        System.out.printf(
                "elec2 accuracy: progressive %.3f, frozen %.3f, repeating the last label %.3f%n",
                progressive, frozen, repeating);
        assertThat(progressive).isGreaterThanOrEqualTo(0.73).isGreaterThan(frozen);
        assertThat(repeating).isCloseTo(0.853, within(0.001));
    }

    private List<String> linesUnder(String name) throws IOException {
        List<String> lines = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder.resolve(name))) {
            for (Path file : files.filter(path -> path.getFileName().toString().matches("part.*jsonl"))
                    .toList()) {
                lines.addAll(Files.readAllLines(file));
            }
        }
        return lines;
    }

    /** Each run stops after a second, wherever that is, so it is resumed until it has read everything. */
    private JsonNode watchUntil(int examples, int deadLetters, int workers) throws IOException {
        while (true) {
            JsonNode result = Run.of(
                            "train --json --watch --resume --stop-after 1s --window 10 --workers " + workers,
                            "--data",
                            folder.resolve("in<b>"),
                            "--output",
                            folder.resolve("model"),
                            "--checkpoint-dir",
                            folder.resolve("checkpoints"),
                            "--predictions",
                            folder.resolve("scores"),
                            "--dead-letters",
                            folder.resolve("dead"),
                            "--report",
                            folder.resolve("report.html"),
                            "--format csv")
                    .json();
            if (result.get("examples").asInt() >= examples
                    && result.get("dead_letters").asInt() >= deadLetters) {
                return result;
            }
        }
    }

    @Test
    void aWatchedFolderIsLearnedOnceAndItsBadRecordsSetAside() throws IOException {
        Path in = Files.createDirectory(folder.resolve("in<b>"));
        Files.writeString(in.resolve("1.csv"), "city,label\n" + "Oslo,1\nRome,0\n".repeat(20) + "Bern,\nBern,maybe\n");
        Files.writeString(in.resolve(".unfinished.csv"), "city,label\nOslo,1\n");
        assertThat(watchUntil(41, 1, 2).get("rows").asInt())
                .as("Oslo, Rome and the bias")
                .isEqualTo(3);

        Files.writeString(in.resolve("2.csv"), "label;city\n1;Oslo\n");
        Files.write(in.resolve("3.csv.gz"), new byte[] {0x1f, (byte) 0x8b, 8, 0});
        JsonNode result = watchUntil(42, 2, 3);

        assertThat(result.get("examples").asInt()).isEqualTo(42);
        assertThat(linesUnder("scores"))
                .hasSize(42)
                .doesNotHaveDuplicates()
                .contains("{\"id\":\"1.csv:2\",\"probability\":0.5,\"label\":1}")
                .anyMatch(line -> line.matches("\\{\"id\":\"2.csv:2\",\"probability\":0.[5-9][0-9]+,\"label\":1}"))
                .anyMatch(line -> line.matches("\\{\"id\":\"1.csv:42\",\"probability\":[0-9.]+}"));
        assertThat(linesUnder("dead"))
                .hasSize(2)
                .anyMatch(
                        line -> line.contains("1.csv:43") && line.contains("Bern,maybe") && line.contains("--positive"))
                .anyMatch(line -> line.contains("truncated gzip"));
        assertThat(Files.readString(folder.resolve("report.html")))
                .contains("in&lt;b&gt;", "<polyline")
                .doesNotContain("<b>", "http", "<script");
        String withoutOutputs =
                "train --json --watch --resume --stop-after 1s --window 10 --format csv -D execution.state-recovery.ignore-unclaimed-state=true --data";
        assertThat(Run.of(
                                withoutOutputs,
                                in,
                                "--output",
                                folder.resolve("model"),
                                "--checkpoint-dir",
                                folder.resolve("checkpoints"))
                        .json()
                        .get("examples")
                        .asInt())
                .isEqualTo(42);
    }

    @Test
    void aCsvModelScoresJsonAndRefusesLibSvm() throws IOException {
        Path csv =
                Files.writeString(folder.resolve("a.csv"), "paid,city\n" + "1,Oslo\n0,Rome\n".repeat(50) + "1,Bern\n");
        assertThat(Run.of("train --json --label 1 --admit-after 2 --data", csv, "--output", folder.resolve("model"))
                        .json()
                        .get("rows")
                        .asInt())
                .isEqualTo(3);
        Run json = Run.of(
                "predict --model-dir",
                folder.resolve("model"),
                "--data",
                Files.writeString(folder.resolve("b.jsonl"), "{\"city\":\"Oslo\"}\n{\"city\":\"Rome\"}"));
        assertThat(json.out().lines().map(line -> Float.parseFloat(line) > 0.5)).containsExactly(true, false);
        assertThat(Run.of(
                                "predict --model-dir",
                                folder.resolve("model"),
                                "--data",
                                Files.writeString(folder.resolve("b.csv"), "city\nOslo\nRome\n"))
                        .out())
                .isEqualTo(json.out());
        Run.of(
                        "predict --model-dir",
                        folder.resolve("model"),
                        "--data",
                        Files.writeString(folder.resolve("b.svm"), "1 1:1"))
                .isRefused("trained on csv data");
    }

    @Test
    void dataModelAndCheckpointsGoThroughFlinksFileSystems() throws IOException {
        Run.of("generate --json --rows 3000 --output", folder.resolve("clicks")).json();
        String remote = OtherFileSystem.SCHEME + "://" + folder;
        String train =
                "train --json --overwrite --epochs 3 --data %s/clicks --output %<s/model --checkpoint-dir %<s/checkpoints --checkpoint-interval 100ms --publish %<s/versions";
        String sha256 = Run.of(train.formatted(remote)).sha256();
        assertThat(Run.of(train.formatted(remote) + " --resume").err()).contains("already finished");
        assertThat(Run.of("inspect --json " + remote + "/model").sha256())
                .isEqualTo(sha256)
                .isEqualTo(Run.of(train.formatted(folder)).sha256());
        assertThat(Run.of("inspect --json " + remote + "/versions")
                        .json()
                        .get("version")
                        .asInt())
                .isEqualTo(6);
        Run.of("inspect nowhere://bucket/model").isRefused("nowhere");
    }

    @Test
    void thePublishedVersionOfAnEpochPredictsAsTheModelOfThatEpochDoes() throws IOException {
        Path clicks = folder.resolve("clicks");
        Run.of("generate --json --rows 500 --output", clicks).json();
        Run.of(
                        "train --json --epochs 3 --data",
                        clicks,
                        "--output",
                        folder.resolve("three"),
                        "--publish",
                        folder.resolve("versions"))
                .json();
        Run.of("train --json --epochs 2 --data", clicks, "--output", folder.resolve("two"))
                .json();
        String predict = "predict --data " + clicks + " --model-dir " + folder + "/";
        assertThat(Run.of(predict + "versions").out())
                .isNotEmpty()
                .isEqualTo(Run.of(predict + "three").out());
        assertThat(Run.of(predict + "versions --version 2").out())
                .isEqualTo(Run.of(predict + "two").out());
        assertThat(Run.of("inspect --json", folder.resolve("versions")).json().get("versions"))
                .hasToString("[1,2,3]");
        Run.of(predict + "versions --version 9").isRefused("has no version 9");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--model softmax --classes no,yes,maybe|city,label|Oslo,maybe|\"class\":\"maybe\",\"label\":\"maybe\"}",
                "--model mf|user,item,rating|ann,tea,4.5|\"value\":4.5,\"label\":4.5}"
            })
    void otherModelsLearnOnlineToo(String options, String header, String record, String lastScore) throws IOException {
        Path in = Files.createDirectory(folder.resolve("in"));
        Files.writeString(in.resolve("1.csv"), header + "\n" + (record + "\n").repeat(20));
        for (int learned = 0; learned < 20; ) {
            learned = Run.of(
                            "train --json --watch --resume --stop-after 1s --batch-size 2 " + options,
                            "--data",
                            in,
                            "--output",
                            folder.resolve("model"),
                            "--checkpoint-dir",
                            folder.resolve("checkpoints"),
                            "--predictions",
                            folder.resolve("scores"))
                    .json()
                    .get("examples")
                    .asInt();
        }
        assertThat(linesUnder("scores")).hasSize(20).anyMatch(line -> line.endsWith(lastScore));
    }

    @Test
    void optionsThatCannotWorkAreRefused() throws IOException {
        Path data = Files.writeString(folder.resolve("a.svm"), "1 1:1\n");
        String train = "train --output " + folder.resolve("model") + " --data ";
        Run.of(train + data + " --predictions out").isRefused("--predictions is for a stream");
        Run.of(train + data + " --watch").isRefused("--watch needs a folder");
        Run.of(train + folder + " --watch").isRefused("--output must lie outside of --data");
        Run.of(train + "kafka://nothing").isRefused("kafka://HOST:PORT/TOPIC");
        Run.of(train + Files.createDirectory(folder.resolve("in"))
                        + " --watch --format csv --predictions kafka://127.0.0.1:1/scores --checkpoint-interval 8min")
                .isRefused("may be at most 450s");
        Run.of(train + data + " --cluster nothing").isRefused("expected HOST:PORT");
        Run.of(train + data + " --report " + data).isRefused("is not a report");
        Run.of(train + data + " --update-function com.example.Missing").isRefused("there is no class");
        Run.of("cluster status --dir " + folder).isRefused("No cluster was started");
    }
}
