package dev.flinkps.harness;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.flink.Models;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.harness.internal.cluster.MiniClusterExecutor;
import dev.flinkps.harness.internal.junit.Sampling;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.Publishing;
import dev.flinkps.worker.TrainingPlan;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.executiongraph.AccessExecutionJobVertex;
import org.apache.flink.runtime.jobgraph.JobResourceRequirements;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdaptiveSchedulerIT {
    private static final List<String> ROLES = List.of("tail", "server", "flink-ps", "keep-alive", "chunks", "worker")
            .subList(0, Sampling.times(3, 6));

    /** Enough for the job to outlast all its rescaling. */
    private static final int EXAMPLES = 1800 * ROLES.size();

    @TempDir
    Path folder;

    private MiniCluster flink;

    @BeforeEach
    void start() throws Exception {
        flink = new MiniCluster(new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(Map.of(
                        "jobmanager.scheduler", "adaptive",
                        "jobmanager.adaptive-scheduler.executing.cooldown-after-rescaling", "0s",
                        "jobmanager.adaptive-scheduler.executing.resource-stabilization-timeout", "0s",
                        "rest.bind-port", "0",
                        "rest.bind-address", "127.0.0.1",
                        "jobmanager.bind-host", "127.0.0.1",
                        "taskmanager.bind-host", "127.0.0.1",
                        "taskmanager.host", "127.0.0.1",
                        "io.tmp.dirs", folder.toString())))
                .setCommonBindAddress("127.0.0.1")
                .setNumTaskManagers(2)
                .setNumSlotsPerTaskManager(1)
                .build());
        flink.start();
    }

    @AfterEach
    void stop() throws Exception {
        flink.close();
    }

    private void rescale(JobID job, String role, int parallelism) throws Exception {
        JobResourceRequirements.Builder wanted = JobResourceRequirements.newBuilder();
        for (AccessExecutionJobVertex vertex :
                flink.getExecutionGraph(job).get().getVerticesTopologically()) {
            wanted.setParallelismForJobVertex(
                    vertex.getJobVertexId(),
                    1,
                    Math.min(vertex.getMaxParallelism(), vertex.getName().contains(role) ? parallelism : 2));
        }
        try (RestClusterClient<String> client = new RestClusterClient<>(
                Configuration.fromMap(Map.of(
                        "rest.address",
                        "127.0.0.1",
                        "rest.port",
                        "" + flink.getRestAddress().get().getPort())),
                "test")) {
            client.updateJobResourceRequirements(job, wanted.build()).get();
        }
        while (!runsAt(flink.getExecutionGraph(job).get(), role, parallelism)) {
            LockSupport.parkNanos(20_000_000);
        }
        LockSupport.parkNanos(500_000_000);
    }

    private static boolean runsAt(AccessExecutionGraph job, String role, int parallelism) {
        assertThat(job.getState().isTerminalState())
                .as("%s", job.getFailureInfo())
                .isFalse();
        return job.getAllVertices().values().stream()
                .anyMatch(vertex -> vertex.getName().contains(role) && vertex.getParallelism() == parallelism);
    }

    @Test
    void everyExampleIsLearnedOnceWhicheverOperatorIsRescaled() throws Exception {
        Configuration config = Configuration.fromMap(Map.of(
                "execution.target", MiniClusterExecutor.NAME,
                "execution.checkpointing.interval", "100ms",
                "execution.checkpointing.dir",
                        folder.resolve("checkpoints").toUri().toString(),
                "restart-strategy.type", "fixed-delay",
                "restart-strategy.fixed-delay.attempts", "30",
                "restart-strategy.fixed-delay.delay", "200ms"));
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(
                new MiniClusterExecutor(flink), config, getClass().getClassLoader());
        String versions = folder.resolve("versions").toString();
        ParameterServer.on(env.setParallelism(2), Jobs.ones(EXAMPLES / 2, EXAMPLES / 2))
                .fastPull(false)
                .saveTo(folder.resolve("model").toString())
                .publish(Publishing.everyRounds(20))
                .run(TrainingPlan.of(new PublishingOnFlinkTest.AllKeys(-1), Jobs.COUNTS)
                        .withBatchSize(1))
                .versions()
                .toDirectory(versions, 100_000);
        JobClient job = env.executeAsync();
        while (!runsAt(flink.getExecutionGraph(job.getJobID()).get(), "tail", 2)) {
            LockSupport.parkNanos(20_000_000);
        }
        for (String role : ROLES) {
            rescale(job.getJobID(), role, 1);
            rescale(job.getJobID(), role, 2);
        }
        job.getJobExecutionResult().get();
        assertThat(Model.open(folder.resolve("model")).view().value("w", 7, 0)).isEqualTo(EXAMPLES);
        assertThat(Models.versions(versions)).isNotEmpty().allSatisfy(number -> {
            ModelVersion version = Models.openVersion(versions, number);
            assertThat(LongStream.range(0, 100).mapToObj(key -> version.value("w", key, 0)))
                    .containsOnly((float) version.examples());
        });
    }
}
