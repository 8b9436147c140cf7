package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.harness.internal.junit.Sampled;
import java.awt.image.BufferedImage;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import javax.imageio.ImageIO;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DeepIT {
    private static final String STRIPES = "--dataset dev.flinkps.examples.deep.Stripes";

    @TempDir
    Path folder;

    private List<Double> lossesOf(String run) throws IOException {
        return Files.readAllLines(folder.resolve(run).resolve("log.csv")).stream()
                .skip(1)
                .map(line -> Double.valueOf(line.split(",", -1)[3]))
                .toList();
    }

    private void writeImages() throws IOException {
        Random random = new Random(1);
        for (int i = 0; i < 40; i++) {
            BufferedImage image = new BufferedImage(50, 40, BufferedImage.TYPE_INT_RGB);
            int shift = i % 2 == 0 ? 16 : 0;
            image.setRGB(
                    0,
                    0,
                    50,
                    40,
                    random.ints(2000, 100, 256).map(level -> level << shift).toArray(),
                    0,
                    50);
            Path ofClass = Files.createDirectories(
                    folder.resolve((i < 32 ? "images/train/" : "images/val/") + (i % 2 == 0 ? "red" : "blue")));
            ImageIO.write(image, "jpeg", ofClass.resolve(i + ".jpg").toFile());
        }
    }

    @ParameterizedTest
    @CsvSource({"cnn7, easgd", "resnet20, lsgd", "vgg16, dataparallel", "resnet50, lsgd"})
    @Sampled(oneIn = 4)
    void eachNetLowersItsLossOnTwoWorkers(String net, String method) throws Exception {
        writeImages();
        new Processes(folder)
                .json(
                        "deep --dataset imagenet --datadir images --image-size 48 --batch-size 8 --epochs 6 --lr 0.003 --output runs --model "
                                + net + " --dist-optimizer " + method);
        List<Double> losses = lossesOf("runs/" + method);
        assertThat(losses.get(5)).isLessThan(0.8 * losses.get(0));
    }

    private void buildOwnJar() throws Exception {
        String example = Files.readString(
                Processes.ROOT.resolve("examples/deep/src/main/java/dev/flinkps/examples/deep/TwoLayers.java"));
        Path source = Files.writeString(
                folder.resolve("TwoLayers.java"),
                example.replace("package dev.flinkps.examples.deep;", "package mine;")
                        .replace(
                                "layers.linear(\"hidden\", images, 64)",
                                "layers.dropout(layers.batchNorm(\"bn\", layers.conv(\"conv\", images, 8, 3, 2, 0, false), 1), 0.5)"));
        Path target = Processes.ROOT.resolve("examples/deep/target");
        String classPath = target.resolve("flink-ps-deep-job.jar")
                + File.pathSeparator
                + Files.readString(target.resolve("classpath"));
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-cp",
                                classPath,
                                "-d",
                                folder.toString(),
                                source.toString()))
                .isZero();
        assertThat(java.util.spi.ToolProvider.findFirst("jar")
                        .orElseThrow()
                        .run(
                                System.out,
                                System.err,
                                "cf",
                                folder.resolve("mine.jar").toString(),
                                "-C",
                                folder.toString(),
                                "mine"))
                .isZero();
    }

    @Test
    void aKilledTaskManagerChangesNoBitOfTheSecondJobOnACluster() throws Exception {
        Processes commands = new Processes(folder);
        Processes control = new Processes(Files.createDirectory(folder.resolve("control")));
        int port = Await.freePorts(1)[0];
        String start = "cluster start --deep --dir cluster --taskmanagers 2 --port " + port;
        Rest rest = new Rest("127.0.0.1:" + port);
        String deep = "deep " + STRIPES
                + " --jar mine.jar --model mine.TwoLayers --workers 4 --num_groups 2 --batch_size 4 --lr 0.002 --epochs 40 --output runs --checkpoint-interval 300ms --cluster 127.0.0.1:"
                + port;
        Process job = null;
        try {
            control.json(start);
            buildOwnJar();
            String calm =
                    commands.json(deep + " --exp_name calm").get("model_sha256").asText();

            job = commands.start(Processes.flinkPs(deep + " --exp_name killed --json"));
            Await.until(
                    "the job has been tested twice",
                    () -> commands.err()
                                    .lines()
                                    .filter(line -> line.contains("test error"))
                                    .count()
                            >= 2);
            String id = commands.err().replaceFirst("(?s).*Submitted job (\\w+).*", "$1");
            rest.awaitCheckpoints(id, 1);
            JsonNode members = new ObjectMapper()
                    .readTree(folder.resolve("control/cluster/cluster.json").toFile())
                    .get("members");
            ProcessHandle.of(members.get(1).get("pid").asLong()).orElseThrow().destroyForcibly();
            Await.until(
                    "the job has failed over",
                    () -> !rest.get("/jobs/" + id + "/exceptions")
                            .at("/exceptionHistory/entries")
                            .isEmpty());
            control.json(start);

            assertThat(job.waitFor()).as(commands::err).isZero();
            assertThat(rest.get("/jobs/" + id + "/checkpoints")
                            .at("/counts/restored")
                            .asInt())
                    .isPositive();
            assertThat(new ObjectMapper()
                            .readTree(folder.resolve("out").toFile())
                            .get("model_sha256")
                            .asText())
                    .isEqualTo(calm);
        } finally {
            Optional.ofNullable(job).ifPresent(Process::destroyForcibly);
            control.json("cluster stop --dir cluster");
        }
        String python = System.getenv("FLINK_PS_PYTHON");
        Assumptions.assumeTrue(python != null, "FLINK_PS_PYTHON does not name a Python with numpy and safetensors");
        assertThat(
                        commands.run(
                                List.of(
                                        python,
                                        "-c",
                                        "from safetensors.numpy import load_file; net = load_file('runs/killed-lsgd/net.safetensors'); print(net['conv.weight'].shape, net['bn.running_var'].min() > 0)")))
                .isEqualToIgnoringNewLines("(8, 1, 3, 3) True");
    }
}
