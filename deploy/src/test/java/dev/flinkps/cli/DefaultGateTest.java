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

    @Test
    void anOutageBeforeTheOnlyVersionIsCaughtUnlessItIsAccepted() throws IOException {
        train("--data @just-over.svm").isRefused("has not yet recovered");
        assertThat(Models.servedVersion(versions)).isEmpty();
        run("predict --data @test.svm --model-dir @model").isRefused("model");

        JsonNode accepted = run("rollback --json --accept @versions").json();

        assertThat(Models.servedVersion(versions))
                .hasValue(accepted.get("version").asLong());
        assertThat(lossOf("@versions")).isEqualTo(lossOf("@versions --version 1"));
    }

    @Test
    void aNewStartKeepsTheGateUntilItIsDropped() throws IOException {
        Files.writeString(folder.resolve("wrong.svm"), "1 1:1\n0 2:1\n");
        train("--data @good.svm --gate-data @test.svm").json();
        double best = lossOf("@model");

        train("--data @wrong.svm").isRefused("more than 5% above");
        assertThat(lossOf("@model")).isEqualTo(best);
        run("rollback --accept @versions").isRefused("breaks a rule");
        Files.delete(folder.resolve("test.svm"));
        train("--data @wrong.svm").isRefused("kept from an earlier start");

        train("--data @wrong.svm --reset-gate").json();
        assertThat(Models.history(versions)).map(VersionInfo::heldBack).containsExactly(false, true, false);
    }
}
