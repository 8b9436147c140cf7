package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.cli.Run;
import dev.flinkps.deploy.Visits.Visit;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.publish.VersionInfo;
import dev.flinkps.table.Keys;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ForgetIT {
    private static final String COLUMNS = "id,time,user,price,click";

    @TempDir
    Path folder;

    /** All files with the eight bytes of the key, in either order. */
    private List<Path> filesWith(long key, String... directories) throws IOException {
        List<Path> found = new ArrayList<>();
        for (String directory : directories) {
            try (Stream<Path> files = Files.walk(folder.resolve(directory))) {
                for (Path file : files.filter(Files::isRegularFile).toList()) {
                    String content = Files.readString(file, StandardCharsets.ISO_8859_1);
                    if (LongStream.of(key, Long.reverseBytes(key))
                            .anyMatch(bits -> content.contains(new String(
                                    ByteBuffer.allocate(Long.BYTES)
                                            .putLong(bits)
                                            .array(),
                                    StandardCharsets.ISO_8859_1)))) {
                        found.add(file);
                    }
                }
            }
        }
        return found;
    }

    /** Of the users u7, u8 and one that has never come. */
    private List<Double> scores(String model) throws IOException {
        return Visits.scores(
                folder + "/" + model,
                Files.write(
                        folder.resolve("asked.jsonl"),
                        Stream.of("u7", "u8", "nobody")
                                .map(user -> "{\"user\":\"" + user + "\",\"price\":1.5}")
                                .toList()));
    }

    private void assertForgotten(String model) throws IOException {
        List<Double> scores = scores(model);
        assertThat(scores.get(0)).as(model).isEqualTo(scores.get(2)).isNotEqualTo(scores.get(1));
    }

    private long servedExamples() throws IOException {
        String versions = folder.resolve("versions").toString();
        return Models.history(versions).stream()
                .mapToLong(VersionInfo::examples)
                .max()
                .orElse(0);
    }

    @Test
    void anIdLeavesARunningJobAllVersionsAndTheirReadersAndNoRestoreBringsItBack() throws Exception {
        List<Visit> visits = Visits.upTo(18_000);
        Processes processes = new Processes(folder);
        String options = "--model fm --id id --time time --features seen,count=rows,by=user --data "
                + Broker.shared().topic("forgetting") + " --output " + folder.resolve("model") + " --publish "
                + folder.resolve("versions") + " --publish-every 2rounds --keep 100";
        Visits.send("forgetting", visits.subList(0, 6000), COLUMNS);
        Visits.trainUntilScored(processes, "forgetting-scores", 5000, options);
        long key = Keys.of("user=u7");
        assertThat(filesWith(key, "model", "versions")).hasSizeGreaterThan(2);
        assertThat(scores("versions")).doesNotHaveDuplicates();
        Path savepoint;
        try (Stream<Path> files = Files.walk(folder.resolve("model.checkpoints"))) {
            savepoint = files.filter(file -> file.getFileName().toString().startsWith("savepoint-"))
                    .findAny()
                    .orElseThrow();
        }
        FileUtils.copyDirectory(
                savepoint.toFile(), folder.resolve("old-savepoint").toFile());

        Process job = processes.start(Processes.flinkPs("train --checkpoint-interval 500ms --predictions "
                + Broker.shared().topic("forgetting-scores") + " " + options));
        try (LiveModel live = LiveModel.at(folder.resolve("versions").toString())) {
            Visits.send("forgetting", visits.subList(6000, 12_000), COLUMNS);
            Await.until("the job is learning", () -> {
                assertThat(job.isAlive()).as(processes::err).isTrue();
                return servedExamples() > 7000;
            });
            Run forgot = Run.of("forget user=u7 --json --model-dir", folder.resolve("versions"));
            assertThat(forgot.json().get("rows_of_saved_model").asInt()).isOne();
            assertThat(forgot.err()).contains("its effect on other weights");
            Await.until(
                    "a reader has dropped the row",
                    () -> !live.current().orElseThrow().values().has("weights", key));
            assertForgotten("model");
            for (long version : Models.versions(folder.resolve("versions").toString())) {
                assertThat(Models.openVersion(folder.resolve("versions").toString(), version)
                                .has("weights", key))
                        .isFalse();
            }
        } finally {
            job.destroyForcibly().waitFor();
        }

        Visits.send("forgetting", visits.subList(12_000, 18_000), COLUMNS);
        Visits.trainUntilScored(processes, "forgetting-scores", 17_000, options);
        assertForgotten("model");
        assertForgotten("versions");
        assertThat(filesWith(key, "model", "versions")).isEmpty();

        Visits.trainUntilScored(
                processes,
                "forgetting-again",
                11_000,
                options.replace("/model", "/elsewhere").replace("/versions", "/others") + " --from-savepoint "
                        + folder.resolve("old-savepoint"));
        assertForgotten("elsewhere");
        assertThat(filesWith(key, "elsewhere", "others")).isEmpty();
    }

    @Test
    void anItemLeavesARecommenderAndTrainingAgainDoesNotBringItBack() throws Exception {
        Path log = Visits.write(folder.resolve("log.jsonl"), Visits.upTo(3000), "user,city");
        String train = "train --model two-tower --user user --item city --overwrite --data " + log + " --output "
                + folder.resolve("model");
        Run.jsonOf(train);
        Run.of("forget town=c3 --model-dir", folder.resolve("model")).isRefused("no column \"town\"");
        Run.jsonOf("forget City=c3 --model-dir " + folder.resolve("model"));
        assertThat(filesWith(Keys.of("city=c3"), "model")).isEmpty();
        assertThat(filesWith(Keys.of("city=c2"), "model")).isNotEmpty();
        Run.jsonOf(train);
        assertThat(filesWith(Keys.of("city=c3"), "model")).isEmpty();
        RecordScorer scorer = RecordScorer.open(folder.resolve("model"));
        assertThat(scorer.score("{\"user\": \"u1\", \"city\": \"c3\"}"))
                .isEqualTo(scorer.score("{\"user\": \"u1\", \"city\": \"nowhere\"}"))
                .isNotEqualTo(scorer.score("{\"user\": \"u1\", \"city\": \"c2\"}"));
    }
}
