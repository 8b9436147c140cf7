package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Recovery;
import dev.flinkps.model.Model;
import dev.flinkps.publish.Publishing;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import dev.flinkps.worker.Step;
import dev.flinkps.worker.TrainingPlan;
import dev.flinkps.worker.Worker;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Whose model and versions a job may write, when its main runs again or another job runs beside it. */
class RunIdentityTest {
    @RegisterExtension
    static final FlinkCluster FLINK = new FlinkCluster();

    @TempDir
    Path folder;

    private record Slow(ParameterTable table) implements Worker<Long, Void> {
        @Override
        public void request(List<Long> batch, Request request) {}

        @Override
        public void compute(List<Long> batch, Step<Void> step) {
            LockSupport.parkNanos(5_000_000);
            step.rows(table).push(step.rows(table).positionOf(1), 0, 1);
        }
    }

    private StreamExecutionEnvironment main(Configuration config, int batches) throws IOException {
        StreamExecutionEnvironment env = FLINK.environment(config);
        ParameterServer.on(env, Jobs.ones(batches))
                .saveTo(folder.resolve("model").toString())
                .publish(Publishing.everyRounds(10))
                .run(TrainingPlan.of(new Slow(Jobs.COUNTS), Jobs.COUNTS).withBatchSize(1))
                .versions()
                .toDirectory(versions(), 3);
        return env;
    }

    private String versions() {
        return folder.resolve("published").toString();
    }

    private void awaitAVersion() throws IOException {
        while (Models.versions(versions()).isEmpty()) {
            LockSupport.parkNanos(10_000_000);
        }
    }

    private Configuration stop(JobClient job) throws Exception {
        awaitAVersion();
        String savepoint = job.stopWithSavepoint(false, folder.toUri().toString(), SavepointFormatType.NATIVE)
                .get();
        job.getJobExecutionResult().get();
        return new Configuration().set(StateRecoveryOptions.SAVEPOINT_PATH, savepoint);
    }

    @Test
    void aJobThatIsBuiltAgainForItsSavepointAddsToItsVersions() throws Exception {
        main(stop(main(new Configuration(), 400).executeAsync()), 400).execute();
        assertThat(Models.openVersion(versions()).value("w", 1, 0)).isEqualTo(400);
        assertThat(Model.open(folder.resolve("model")).view().value("w", 1, 0)).isEqualTo(400);
    }

    @Test
    void aRestoredJobStillLeavesAnotherRunsVersionsAlone() throws Exception {
        Configuration restore = stop(main(new Configuration(), 400).executeAsync());
        FileUtils.deleteDirectory(new File(versions()));
        main(new Configuration(), 3).execute();
        FileUtils.deleteDirectory(folder.resolve("model").toFile());
        assertThatThrownBy(() -> main(restore, 400).execute()).hasStackTraceContaining("versions of another run");
        assertThat(Models.openVersion(versions()).value("w", 1, 0)).isEqualTo(3);
    }

    @Test
    void aSecondJobIsRefusedWhileTheFirstGoesOn() throws Exception {
        StreamExecutionEnvironment second = main(new Configuration(), 3);
        JobClient first = main(new Configuration(), 100_000).executeAsync();
        awaitAVersion();
        assertThatThrownBy(second::execute).hasStackTraceContaining("in use by another run");
        assertThat(first.getJobStatus().get()).isEqualTo(JobStatus.RUNNING);
        assertThat(Model.exists(folder.resolve("model"))).isFalse();
    }

    @Test
    void aCheckThatWasPutOffForARecoveryFailsAJobThatIsNew() throws Exception {
        BadInputException reason = new BadInputException("The broker is silent.");
        assertThatThrownBy(() -> Recovery.refuseIfNew(FLINK.environment(), reason))
                .isSameAs(reason);
        StreamExecutionEnvironment application = new StreamExecutionEnvironment(
                Configuration.fromMap(Map.of("execution.target", "embedded", "high-availability.type", "zookeeper")));
        Recovery.refuseIfNew(application, reason);
        assertThatThrownBy(() -> FLINK.environment().execute(application.getStreamGraph()))
                .hasStackTraceContaining("The broker is silent.");
    }

    @Test
    void twoLoopsWithOneNameAreToldHowToNameThem() {
        StreamExecutionEnvironment env = FLINK.environment();
        TrainingPlan<Long, Void> plan = TrainingPlan.of(new Slow(Jobs.COUNTS), Jobs.COUNTS);
        ParameterServer.on(env, Jobs.ones(1)).run(plan);
        assertThatThrownBy(() -> {
                    ParameterServer.on(env, Jobs.ones(1)).run(plan);
                    env.execute();
                })
                .hasMessageContaining(".name()");
    }
}
