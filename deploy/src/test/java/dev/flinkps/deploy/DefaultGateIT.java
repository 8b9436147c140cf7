package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.cli.Run;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Models;
import dev.flinkps.publish.VersionInfo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A stream in a process of its own, with no option of the gate. */
class DefaultGateIT {
    private static final String TRAIN = "train --data incoming --watch --format libsvm --output model --workers 1"
            + " --publish-every 200ms --checkpoint-dir checkpoints --checkpoint-interval 200ms --resume --publish ";

    @TempDir
    Path folder;

    private Processes processes;
    private Process training;
    private long examples;

    @BeforeEach
    void prepare() throws IOException {
        Files.createDirectory(folder.resolve("incoming"));
        processes = new Processes(folder);
    }

    @AfterEach
    void stop() {
        if (training != null) {
            training.destroyForcibly().onExit().join();
        }
    }

    private void arrive(int rows, int clickEvery) throws IOException {
        List<String> lines = IntStream.rangeClosed(1, rows)
                .mapToObj(row -> (row % clickEvery == 0 ? 1 : 0) + " " + (1 + row % 7) + ":1")
                .toList();
        examples += rows;
        Files.move(Files.write(folder.resolve("next"), lines), folder.resolve("incoming/" + examples + ".svm"));
    }

    /** Waits for a version with all that has arrived, whose number is above the given one. */
    private VersionInfo learned(Callable<Optional<VersionInfo>> newest, long after) throws Exception {
        Await.until(examples + " examples are in a version", () -> {
            assertThat(training.isAlive()).as(processes::err).isTrue();
            return newest.call()
                    .filter(version -> version.examples() == examples && version.number() > after)
                    .isPresent();
        });
        return newest.call().orElseThrow();
    }

    private VersionInfo learned(long after) throws Exception {
        return learned(
                () -> Models.history(folder.resolve("versions").toString()).stream()
                        .reduce((older, newer) -> newer),
                after);
    }

    @Test
    void aHeldBackStreamGoesOnUntilItsChangeIsAccepted() throws Exception {
        Path versions = folder.resolve("versions");
        arrive(5000, 3);
        training = processes.start(Processes.flinkPs(TRAIN + "versions"));
        long good = learned(0).number();
        arrive(5000, 50);
        assertThat(learned(0).heldBack()).isTrue();

        Run.jsonOf("rollback " + versions + " --to " + good);
        Run.jsonOf("rollback " + versions + " --release");
        arrive(1000, 50);
        assertThat(learned(0).reasons()).anyMatch(reason -> reason.contains("left their range"));

        training.destroy();
        assertThat(training.waitFor()).as(processes::err).isEqualTo(2);
        assertThat(Models.exists(folder.resolve("model").toString())).isFalse();
        long held = Models.history(versions.toString()).stream()
                .filter(VersionInfo::heldBack)
                .map(VersionInfo::number)
                .max(Long::compare)
                .orElseThrow();

        training = processes.start(Processes.flinkPs(TRAIN + "versions"));
        assertThat(learned(held).heldBack()).isTrue();

        long copy =
                Run.jsonOf("rollback " + versions + " --accept").get("version").asLong();
        assertThat(learned(copy).heldBack()).isFalse();
        arrive(5000, 50);
        assertThat(learned(0).heldBack()).isFalse();
        training.destroy();
        assertThat(training.waitFor()).as(processes::err).isZero();
        assertThat(Models.open(folder.resolve("model").toString()).progress().examples())
                .isEqualTo(examples);
    }

    @Test
    void aRunThatIsRolledBackSavesNoModelButALaterRunDoes() throws Exception {
        Path versions = folder.resolve("versions");
        Path model = folder.resolve("model");
        arrive(1000, 3);
        training = processes.start(Processes.flinkPs(TRAIN + "versions"));
        long good = learned(0).number();
        arrive(1000, 2);
        assertThat(learned(0).heldBack()).isFalse();
        Run.jsonOf("rollback " + versions + " --to " + good);

        training.destroy();
        assertThat(training.waitFor()).as(processes::err).isEqualTo(2);
        assertThat(processes.err()).contains("this run is rolled back");
        assertThat(Models.exists(model.toString())).isFalse();

        Path other = Files.writeString(folder.resolve("other.svm"), "1 1:1\n0 2:1\n");
        Run.jsonOf("train --overwrite --data " + other + " --output " + model + " --publish " + versions);
        assertThat(Models.open(model.toString()).progress().examples()).isEqualTo(2);
    }

    @Test
    void aTopicsChangeIsAcceptedAtARestartAndAJobThatWasOverwrittenStops() throws Exception {
        String location = Broker.shared().topic("default-gate");
        KafkaTopic topic = KafkaTopic.parse(location);
        Callable<Optional<VersionInfo>> newest = () -> Models.newestVersion(topic);
        arrive(5000, 3);
        training = processes.start(Processes.flinkPs(TRAIN + location + " --gate 5"));
        learned(newest, 0);
        arrive(5000, 50);
        VersionInfo held = learned(newest, 0);
        assertThat(held.heldBack()).isTrue();
        stop();

        training = processes.start(Processes.flinkPs(TRAIN + location + " --accept-version " + held.number()));
        assertThat(learned(newest, held.number()).heldBack()).isFalse();
        assertThat(processes.err()).contains("Keeping the gate of the earlier start: --gate :5.0");

        Path other = Files.writeString(folder.resolve("other.svm"), "1 1:1\n0 2:1\n");
        Run.jsonOf("train --overwrite --data " + other + " --output " + folder.resolve("other") + " --publish "
                + location);
        Await.until("the first job stops, though it is idle", () -> !training.isAlive());
        assertThat(training.exitValue()).as(processes::err).isEqualTo(2);
        assertThat(processes.err()).contains("Another run has published");
        assertThat(newest.call().orElseThrow().examples()).isEqualTo(2);
    }
}
