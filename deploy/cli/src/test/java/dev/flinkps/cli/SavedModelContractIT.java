package dev.flinkps.cli;

import static dev.flinkps.ml.learn.ModelSettings.FACTOR_LR;
import static dev.flinkps.ml.learn.ModelSettings.LR;
import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What every model promises of its files. {@code ModelContractTest} has the promises that need no Flink. */
class SavedModelContractIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void aModelIsSavedPublishedAndTakenUpAgain(ModelKind kind) throws IOException {
        Path data = Shop.log(folder, kind);
        String train = "train --json --batch-size 16 --no-shuffle --data " + data + " --output " + folder;
        String model = " --model " + kind.id() + Shop.options(kind);
        Run.of(train + "/first --epochs 1 --publish " + folder + "/versions" + model)
                .json();
        List<String> scores = Run.of("predict --data", data, "--model-dir", folder.resolve("first"))
                .out()
                .lines()
                .toList();

        assertThat(scores).hasSize(Shop.ROWS);
        assertThat(Run.of("predict --data", data, "--model-dir", folder.resolve("versions"))
                        .out()
                        .lines())
                .isEqualTo(scores);
        assertThat(RecordScorer.open(folder.resolve("first"))
                        .score(Files.readAllLines(data).get(1)))
                .isEqualTo(Float.parseFloat(scores.get(0)));

        // With the optimizer's slots and the round, a warm start is the second epoch.
        Spec first = Spec.ofModel(Model.open(folder.resolve("first")).properties());
        String rates = " --lr " + first.get(LR)
                + first.find(FACTOR_LR).map(rate -> " --factor-lr " + rate).orElse("");
        assertThat(Run.of(train + "/second --servers 3 --warm-start " + folder + "/first")
                        .sha256())
                .isEqualTo(Run.of(train + "/both --epochs 2" + model + rates).sha256());
    }
}
