package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.cli.SharedData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LauncherIT {
    @TempDir
    Path folder;

    @Test
    void theReadmesLiveDemoJoinsClicksPublishesAndScoresOverHttp() throws Exception {
        assertThat(Files.readString(Processes.ROOT.resolve("README.md"))).contains("deploy/bin/flink-ps demo --live");
        Processes processes = new Processes(folder);
        Process demo = processes.start(Processes.flinkPs("demo --live --stop-after 3m --json"));
        try {
            Await.until("two versions have scored", () -> {
                assertThat(demo.isAlive()).as(processes::err).isTrue();
                return processes
                                .err()
                                .lines()
                                .filter(line -> line.startsWith("Over HTTP"))
                                .count()
                        >= 2;
            });
            demo.toHandle().destroy();
            assertThat(demo.waitFor()).as(processes::err).isZero();
        } finally {
            demo.destroyForcibly();
        }

        JsonNode result = new ObjectMapper().readTree(folder.resolve("out").toFile());
        assertThat(result.get("positives").asDouble() / result.get("examples").asDouble())
                .isBetween(0.15, 0.4);
        assertThat(result.get("dead_letters").asInt()).isZero();
        assertThat(result.get("versions_passed").asInt()).isGreaterThanOrEqualTo(2);
        assertThat(Double.valueOf(processes.err().replaceFirst("(?s).*log loss of (0.[0-9]+).*", "$1")))
                .isLessThan(0.52);
        assertThat(folder.resolve("tmp")).isEmptyDirectory();
    }

    @Test
    void theDemoShowsOnlyItsFallingLossAndLeavesNothingBehind() throws Exception {
        Processes processes = new Processes(folder);
        assertThat(processes.json("demo").get("test_auc").asDouble()).isGreaterThan(0.8);
        assertThat(processes.err().lines())
                .allMatch(line -> line.matches(
                        "Building.*|Generating.*|Columns:|  (label|category).*|Tried.*|epoch.*|.*examples/s.*"));
        List<Double> losses = processes
                .err()
                .lines()
                .filter(line -> line.startsWith("epoch"))
                .map(line -> Double.valueOf(line.replaceFirst(".*loss ", "")))
                .toList();
        assertThat(losses).hasSize(4).doesNotHaveDuplicates().isSortedAccordingTo(Comparator.reverseOrder());
        assertThat(folder.resolve("tmp")).isEmptyDirectory();
    }

    @Test
    void aModelAndAVersionThatAreLargerThanTheHeapAreScoredAndSuchARecordGetsOneLine() throws Exception {
        Processes processes = new Processes(folder);
        processes.json("generate --rows 20000 --features 1000000 --output clicks");
        processes.json("train --model fm --rank 64 --epochs 1 --data clicks --output model --publish versions");
        List<String> predict = new ArrayList<>(List.of("env", "FLINK_PS_JAVA_OPTS=-Xmx48m -Xms48m -Xmn8m"));
        predict.addAll(Processes.flinkPs("predict --model-dir model --data clicks"));
        String scores = processes.run(predict);
        assertThat(scores)
                .hasLineCount(20_000)
                .isEqualTo(Run.of("predict --model-dir", folder.resolve("model"), "--data", folder.resolve("clicks"))
                        .out());
        predict.set(predict.indexOf("model"), "versions");
        assertThat(processes.run(predict)).isEqualTo(scores);

        Files.writeString(folder.resolve("clicks"), "1" + " 7:1".repeat(4_000_000));
        predict.set(predict.indexOf("versions"), "model");
        assertThat(processes.start(predict).waitFor()).isEqualTo(1);
        assertThat(processes.err().lines()).singleElement().asString().startsWith("Out of memory.");
    }

    @Test
    void theUnpackedDistributionTrainsFromAnotherDirectoryWithOnlyARuntime() throws Exception {
        Processes processes = new Processes(Files.createDirectory(folder.resolve("elsewhere")));
        Path archive;
        try (Stream<Path> files = Files.list(Processes.ROOT.resolve("deploy/target"))) {
            archive = files.filter(file -> file.toString().endsWith(".tar.gz"))
                    .findAny()
                    .orElseThrow();
        }
        Path home = Files.createDirectory(folder.resolve("flink ps"));
        processes.run(List.of("tar", "xzf", archive.toString(), "--strip-components=1", "-C", home.toString()));

        String out = processes.run(List.of(
                "env",
                "FLINK_PS_JAVA_OPTS=--limit-modules=java.se,jdk.unsupported,jdk.management",
                home.resolve("bin/flink-ps").toString(),
                "train",
                "--json",
                "--output=model",
                "--data=" + SharedData.file("a9a/a9a.gz"),
                "--test=" + SharedData.file("a9a/a9a.t.gz")));
        assertThat(new ObjectMapper().readTree(out).get("test_logloss").asDouble())
                .isLessThan(0.33);
        assertThat(processes.run(List.of(home.resolve("bin/flink-ps").toString(), "simulate", "--seeds=2", "--json")))
                .contains("\"failures\":0");
        Files.delete(home.resolve("flink-ps-tools.jar"));
        assertThat(processes
                        .start(List.of(home.resolve("bin/flink-ps").toString(), "simulate", "--seeds=2"))
                        .waitFor())
                .isEqualTo(2);
        assertThat(processes.err()).contains("needs flink-ps-tools.jar");
        String version = archive.getFileName().toString().replaceAll("^flink-ps-|\\.tar\\.gz$", "");
        assertThat(processes.run(List.of(home.resolve("bin/flink-ps").toString(), "--version")))
                .isEqualToIgnoringNewLines("flink-ps " + version);
    }

    @Test
    void theFlightRecorderCanWatchARun() throws Exception {
        Processes processes = new Processes(folder);
        processes.json("generate --rows 200 --output clicks.csv");
        List<String> train =
                new ArrayList<>(List.of("env", "FLINK_PS_JAVA_OPTS=-XX:StartFlightRecording=filename=run.jfr"));
        train.addAll(Processes.flinkPs("train --data clicks.csv --output model"));
        assertThat(processes.run(train)).contains("model_sha256");
        assertThat(folder.resolve("run.jfr")).isNotEmptyFile();
    }

    @Test
    void theJobJarHoldsNoToolsAndNoLibraryThatCouldClash() throws IOException {
        try (JarFile jar = new JarFile(StockFlink.JAR)) {
            assertThat(jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")))
                    .contains(
                            "dev/flinkps/examples/OwnJob.class",
                            "dev/flinkps/shaded/jackson/databind/ObjectMapper.class")
                    .noneMatch(
                            name -> name.matches(
                                    "(com/fasterxml|it/unimi|org/junit|org/apache/flink/statefun|dev/flinkps/(harness|statefun|cli/internal/bench))/.*"));
        }
    }

    /** Runs the manual's Python example, with the real safetensors library. */
    @Test
    void pythonReadsAModelAndDerivesItsHash() throws Exception {
        String python = Processes.python();
        Processes processes = new Processes(folder);
        processes.json("generate --rows 2000 --output clicks");
        String sha256 = processes
                .json("train --data clicks --output model --servers 3")
                .get("model_sha256")
                .asText();
        assertThat(processes
                        .run(List.of(
                                python,
                                "-c",
                                new ManualPage("docs/formats.md")
                                        .blocks("python")
                                        .get(0)))
                        .strip())
                .isEqualTo(sha256);
    }
}
