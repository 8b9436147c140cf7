package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.flink.Models;
import dev.flinkps.publish.VersionInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One worker learns a file in its order, so the file stands for a stream. */
class DefaultGateTest {
    @TempDir
    Path folder;

    private String versions;

    @BeforeEach
    void generate() throws IOException {
        versions = folder.resolve("versions").toString();
        run("generate --json --features 2000 --rows 63000 --seed 1 --output @all.svm")
                .json();
        List<String> all = Files.readAllLines(folder.resolve("all.svm"));
        List<String> lines = new ArrayList<>(all.subList(0, 20_000));
        Files.write(folder.resolve("test.svm"), all.subList(60_000, 63_000));
        Files.write(folder.resolve("good.svm"), lines);
        all.subList(20_000, 60_000).forEach(line -> lines.add(line.replaceFirst("^\\S+", "0")));
        Files.write(folder.resolve("outage.svm"), lines);
        lines.addAll(all.subList(20_000, 21_000));
        Files.write(folder.resolve("just-over.svm"), lines);
    }

    private Run run(String command) {
        return Run.of(command.replace("@", folder + "/"));
    }

    private Run train(String options) {
        return run("train --json --workers 1 --output @model --overwrite --publish @versions " + options);
    }

    private double lossOf(String model) throws IOException {
        return run("evaluate --json --data @test.svm --model-dir " + model)
                .json()
                .get("logloss")
                .asDouble();
    }

    @Test
    void anOutageReachesNeitherReadersNorTheSavedModel() throws IOException {
        train("--data @good.svm").json();
        double best = lossOf("@model");

        train("--data @outage.svm --publish-every 20rounds").isRefused("of the latest labels are 1");

        assertThat(lossOf("@versions")).isLessThan(1.1 * best);
        assertThat(lossOf("@model")).isEqualTo(best);
    }

    /** Shuffled, or beside another worker's good file, the outage would only seem to lower the click rate. */
    @Test
    void anOutageIsCaughtInTheLastOfManyFilesForSeveralWorkersAndEpochs() throws IOException {
        List<String> lines = Files.readAllLines(folder.resolve("outage.svm"));
        Path days = Files.createDirectory(folder.resolve("days"));
        for (int day = 0; day < 8; day++) {
            Files.write(days.resolve(day + ".svm"), lines.subList(2850 * day, 2850 * (day + 1)));
        }
        for (int epochs : List.of(1, 2)) {
            run("train --json --data @days --output @model --publish @versions --overwrite --epochs " + epochs)
                    .isRefused("of the latest labels are 1");
        }
        assertThat(Models.servedVersion(versions)).isEmpty();
    }

    @Test
    void anOutageBeforeTheOnlyVersionIsCaughtUnlessItIsAccepted() throws IOException {
        train("--data @just-over.svm").isRefused("has not yet recovered");
        assertThat(Models.servedVersion(versions)).isEmpty();
        run("predict --data @test.svm --model-dir @model").isRefused("model");

        JsonNode accepted = run("rollback --json --accept @versions").json();

        assertThat(Models.servedVersion(versions))
                .hasValue(accepted.get("version").asLong());
        assertThat(lossOf("@versions")).isEqualTo(lossOf("@versions --version 1"));

        assertThat(train("--data @just-over.svm --no-gate")
                        .json()
                        .get("versions_held_back")
                        .asInt())
                .isZero();
    }

    @Test
    void aNewStartKeepsTheGateUntilItIsDropped() throws IOException {
        Files.writeString(folder.resolve("wrong.svm"), "1 1:1\n0 2:1\n");
        train("--data @good.svm --gate-data @test.svm").json();
        double best = lossOf("@model");

        train("--data @wrong.svm").isRefused("more than 5% above");
        assertThat(lossOf("@model")).isEqualTo(best);
        run("rollback --accept @versions").isRefused("breaks a rule");
        train("--data @wrong.svm --no-gate").json();
        Files.delete(folder.resolve("test.svm"));
        train("--data @wrong.svm").isRefused("kept from an earlier start");

        train("--data @wrong.svm --reset-gate").json();
        assertThat(Models.history(versions)).map(VersionInfo::heldBack).containsExactly(false, true, false, false);
    }
}
