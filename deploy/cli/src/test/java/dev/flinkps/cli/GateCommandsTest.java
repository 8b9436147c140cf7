package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.data.Dataset;
import dev.flinkps.flink.Models;
import dev.flinkps.internal.publish.gate.Ledger;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.HeldOutJudge;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.publish.ModelView;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class GateCommandsTest {
    /** Versions 1 and 2 passed, 3 was held back, and 4 is a rollback to 1, which still holds. */
    private static final Path STORED =
            Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.3/gated-versions");

    @TempDir
    Path folder;

    private Path file(String name, String lines) throws IOException {
        return Files.writeString(folder.resolve(name), lines);
    }

    private Run train(String options) throws IOException {
        return Run.of("train --data", file("a.svm", "1 1:1\n0 2:1\n"), "--output", folder.resolve("model"), options);
    }

    private static String dump(String options) {
        return Run.of("inspect --dump", STORED.resolve("versions"), options).out();
    }

    @Test
    void storedVersionsKeepTheirReasonsAndTheirRollback() throws IOException {
        JsonNode listed = Run.jsonOf("inspect " + STORED.resolve("versions"));
        assertThat(listed.get("version").asInt()).isEqualTo(4);
        assertThat(listed.get("rolled_back").asBoolean()).isTrue();
        assertThat(listed.get("history"))
                .map(line -> line.get("held_back").asBoolean())
                .containsExactly(false, false, true, false);
        assertThat(listed.at("/history/2/reasons/0").asText()).endsWith("of version 2");
        assertThat(listed.at("/history/3/rollback_of").asInt()).isEqualTo(1);
        assertThat(dump("--version 4"))
                .contains("weights\t1\t")
                .isEqualTo(dump("--version 1"))
                .isNotEqualTo(dump("--version 2"));
        assertThat(Run.of("inspect --version 3", STORED.resolve("versions")).out())
                .contains("held back: loss on the gate's data");
    }

    @Test
    void theStoredStateOfAGateOpens() throws IOException {
        Ledger ledger = Ledger.decode(Files.readAllBytes(STORED.resolve("gate-state")));
        assertThat(ledger.best().number()).isEqualTo(2);
        assertThat(ledger.tally().recentHeldBack())
                .containsExactly(
                        Models.history(STORED.resolve("versions").toString()).get(2));
    }

    @Test
    void aWarmStartTakesTheNamedVersion() throws IOException {
        Run.jsonOf("train --lr 1e-9 --optimizer sgd --servers 2 --data " + file("new.svm", "1 7:1\n") + " --output "
                + folder.resolve("model") + " --warm-start " + STORED.resolve("versions") + " --warm-start-version 3");
        ModelView start = Models.openVersion(STORED.resolve("versions").toString(), 3);
        ModelView saved = Models.open(folder.resolve("model").toString()).view();
        assertThat(List.of(1L, 2L))
                .allSatisfy(key -> assertThat(saved.value("weights", key, 0))
                        .isNotZero()
                        .isEqualTo(start.value("weights", key, 0)));
        train("--overwrite --warm-start " + STORED.resolve("versions") + " --warm-start-version 9")
                .isRefused("has no version 9, only [1, 2, 3, 4]");
    }

    @Test
    void aGateThatCannotWorkIsRefusedBeforeAnythingIsWritten() throws IOException {
        String publish = "--publish " + folder.resolve("versions");
        Path good = file("good.svm", "1 1:1\n");
        train("--gate-data " + good).isRefused("need --publish");
        train(publish + " --gate-score 0.1:0.2").isRefused("need --gate-data");
        train(publish + " --gate 0.7:0.1").isRefused("--gate takes an upper limit");
        train(publish + " --gate NaN").isRefused("--gate takes an upper limit");
        train(publish + " --gate-data " + good + " --gate-tolerance 5").isRefused("from 0 to 1");
        train(publish + " --gate-data " + folder.resolve("a.svm")).isRefused("--gate-data must lie outside of --data");
        train(publish + " --gate-data " + folder.resolve("missing.svm")).isRefused("--gate-data cannot be used");
        train(publish + " --gate-data " + file("bad.svm", "1 1:1\n0 7:\n")).isRefused("bad.svm:2");
        train("--publish " + folder.resolve("model")).isRefused("in place of all later versions");
        Path saved = Files.createDirectory(folder.resolve("saved"));
        Files.copy(STORED.resolve("../../0.2/model/manifest.json"), saved.resolve("manifest.json"));
        train("--publish " + saved).isRefused("holds a saved model");
        assertThat(List.of("versions", "model"))
                .allSatisfy(name -> assertThat(folder.resolve(name)).doesNotExist());
    }

    @Test
    void theGatesDataHasALimit() {
        SparseExample wide = new SparseExample(1, new long[100_000], new float[100_000]);
        Dataset<SparseExample> data = Dataset.of(SparseExample.CODEC, List.of(Collections.nCopies(112, wide)));
        assertThatThrownBy(() -> HeldOutJudge.of(Learner.of(ModelKind.LOGISTIC).predictor(), data))
                .hasMessageContainingAll("128 MiB", "first 111 examples");
    }

    @Test
    void aRollbackNamesWhatIsWrong() {
        Run.of("rollback", folder).isRefused("either --to N or --release");
        Run.of("rollback --to 1", folder).isRefused("holds no published versions");
        Run.of("rollback --to 1", STORED.resolve("../../0.2/model")).isRefused("is a saved model");
        Run.of("rollback --to 1 kafka://127.0.0.1:9/versions").isRefused("is a topic");
        assertThat(folder).isEmptyDirectory();
    }
}
