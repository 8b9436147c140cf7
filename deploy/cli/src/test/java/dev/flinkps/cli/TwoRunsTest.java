package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.flink.Models;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TwoRunsTest {
    @TempDir
    Path folder;

    private Path data(String name, int key) throws IOException {
        return Files.writeString(folder.resolve(name), ("1 " + key + ":1\n").repeat(2000));
    }

    /** Each run is long enough to overlap the other. Returns the key of the one that won. */
    private int race(Function<Integer, String> options) throws Exception {
        List<FutureTask<Run>> runs = new ArrayList<>();
        for (int key = 1; key <= 2; key++) {
            String command = "train --epochs 10 --batch-size 32 --lr 0.1 --data " + data(key + ".svm", key) + " "
                    + options.apply(key);
            runs.add(new FutureTask<>(() -> Run.of(command)));
        }
        runs.forEach(run -> new Thread(run).start());
        assertThat(List.of(runs.get(0).get().code(), runs.get(1).get().code())).containsExactlyInAnyOrder(0, 2);
        return runs.get(0).get().code() == 0 ? 1 : 2;
    }

    @Test
    void oneReplacesTheModelAndTheOtherIsRefused() throws Exception {
        Path output = folder.resolve("model");
        Run.of("train --json --data", data("old.svm", 3), "--output", output).json();
        int winner = race(key -> "--overwrite --output " + output);
        List<Long> keys = new ArrayList<>();
        Model.open(output).forEachRow("weights", (key, values) -> keys.add(key));
        assertThat(keys).containsExactly((long) winner);
    }

    @Test
    void onlyOnePublishes() throws Exception {
        String versions = folder.resolve("versions").toString();
        int winner = race(key -> "--publish " + versions + " --output " + folder.resolve("model" + key));
        assertThat(Models.versions(versions)).hasSize(10).allSatisfy(number -> {
            assertThat(Models.openVersion(versions, number).value("weights", winner, 0))
                    .isPositive();
            assertThat(Models.openVersion(versions, number).value("weights", 3 - winner, 0))
                    .isZero();
        });
    }
}
