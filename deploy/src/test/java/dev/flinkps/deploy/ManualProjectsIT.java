package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.cli.Run;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Builds the manual's Maven projects outside the checkout, against the installed libraries, and runs the commands of their pages. */
class ManualProjectsIT {
    @TempDir
    Path folder;

    @BeforeAll
    static void requireThisBuildToBeInstalled() throws IOException {
        String version =
                Files.readString(Processes.ROOT.resolve("pom.xml")).replaceFirst("(?s).*?<version>(.*?)<.*", "$1");
        String jar = "flink-ps-core-" + version + ".jar";
        Path installed = Path.of(System.getProperty("flinkps.repository"), "dev/flinkps/flink-ps-core", version, jar);
        boolean current = Files.exists(installed)
                && Files.mismatch(installed, Processes.ROOT.resolve("flink-ps/core/target/" + jar)) < 0;
        Assumptions.assumeTrue(
                current || Boolean.getBoolean("flinkps.data.required"), "This test needs: mvn -Pe2e install");
        assertThat(current).as("%s is of this build", installed).isTrue();
    }

    /** Makes the page's project of these examples, and runs its commands, leaving out those that a reader runs in the checkout. */
    private String follow(String page, String... examples) throws Exception {
        ManualPage manual = new ManualPage("docs/" + page);
        Files.writeString(folder.resolve("pom.xml"), manual.blocks("xml").get(0));
        Path sources = Files.createDirectories(folder.resolve("src/main/java/app"));
        for (String example : examples) {
            Files.writeString(
                    sources.resolve(example + ".java"),
                    Files.readString(Processes.ROOT.resolve(
                                    "examples/src/main/java/dev/flinkps/examples/" + example + ".java"))
                            .replace("package dev.flinkps.examples;", "package app;"));
        }
        String commands = String.join(
                "",
                manual.blocks("sh").stream()
                        .dropWhile(block -> !block.startsWith("mvn -q package"))
                        .toList());
        return ManualPage.run(new Processes(folder), commands.replace("8081", "" + Await.freePorts(1)[0]));
    }

    @Test
    void anOwnJobIsShadedSubmittedStoppedAndRestored() throws Exception {
        try {
            follow("own-job.md", "OwnJob", "OwnStreamJob");
        } finally {
            Run.of("cluster stop --dir", folder.resolve("cluster"));
        }
        assertThat(Model.open(folder.resolve("model")).progress().examples()).isEqualTo(3 * 10_000);
        assertThat(Model.open(folder.resolve("online")).progress().examples()).isEqualTo(10_000 + 5_000);
        try (JarFile jar = new JarFile(folder.resolve("target/app-1.jar").toFile())) {
            assertThat(jar.stream().map(JarEntry::getName))
                    .contains("dev/flinkps/flink/ParameterServer.class")
                    .noneMatch(name -> name.startsWith("org/apache/flink/streaming/"));
        }
    }

    @Test
    void aFlinkMlPipelineIsFittedAndSaved() throws Exception {
        follow("flink-ml.md", "ChurnPipeline");
        assertThat(folder.resolve("pipeline/stages/1/data")).isNotEmptyDirectory();
    }

    @Test
    void aServiceScoresARecordWithoutFlink() throws Exception {
        Path data = Files.writeString(
                folder.resolve("clicks.csv"), "label,city,age\n" + "1,Bern,41\n0,Oslo,25\n".repeat(50));
        Run.jsonOf("train --data " + data + " --output " + folder.resolve("model"));
        assertThat(follow("publishing.md", "ScoreRecord").strip())
                .endsWith(Run.of("predict --data", data, "--model-dir", folder.resolve("model"))
                        .out()
                        .lines()
                        .findFirst()
                        .orElseThrow());
        assertThat(folder.resolve("target/dependency").toFile().list())
                .isNotEmpty()
                .allMatch(jar -> jar.matches("(flink-ps-core|flink-ml-ops-scoring|jackson|fastutil|jspecify)-.*"));
    }
}
