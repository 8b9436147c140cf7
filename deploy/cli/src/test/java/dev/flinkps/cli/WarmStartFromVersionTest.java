package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WarmStartFromVersionTest {
    @TempDir
    Path folder;

    private Run run(String arguments) {
        return Run.of(arguments.replace("@", folder + "/"));
    }

    /** The rollback writes the rows anew, as compaction does. */
    @ParameterizedTest
    @ValueSource(strings = {"logistic", "deepfm --rank 2 --hidden 4"})
    void itLearnsOnExactlyAsFromTheSavedModel(String model) throws IOException {
        run("generate --json --rows 2000 --output @first.csv").json();
        run("generate --json --rows 300 --seed 2 --output @more.csv").json();
        long last =
                run("train --json --epochs 1 --data @first.csv --output @model --publish @versions --publish-every 40rounds --model "
                                + model)
                        .json()
                        .get("last_passed_version")
                        .asLong();
        assertThat(run("rollback @versions --to " + last).code()).isZero();

        assertThat(run("train --json --data @more.csv --warm-start @versions --output @a")
                        .sha256())
                .isEqualTo(run("train --json --data @more.csv --warm-start @model --output @b")
                        .sha256());
    }
}
