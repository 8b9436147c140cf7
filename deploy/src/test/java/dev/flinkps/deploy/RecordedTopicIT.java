package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordedTopicIT {
    private static final int RECORDS = 6000;

    /** Three records have the feature 7, and the others share theirs, so that the order of all updates shows in the bits. */
    private static ProducerRecord<String, String> record(int i) {
        return new ProducerRecord<>(
                "recorded",
                "r" + i,
                (i % 3 == 0 ? 1 : 0) + (i % 2500 == 5 ? " 7:1 " : " ") + (10 + i % 21) + ":1 " + (100 + i % 997)
                        + ":0.5");
    }

    @Test
    void anAsyncRunFromKafkaThatWasKilledReplaysToTheSameHash(@TempDir Path folder) throws Exception {
        Processes processes = new Processes(folder);
        Broker broker = Broker.shared();
        String train = "train --data " + broker.topic("recorded") + " --format libsvm --consistency async"
                + " --workers 3 --batch-size 8 --evict-after 1s --output model --record trace"
                + " --checkpoint-dir checkpoints --checkpoint-interval 200ms --resume";
        broker.send(IntStream.range(0, RECORDS / 2)
                .mapToObj(RecordedTopicIT::record)
                .toList());

        Process killed = processes.start(Processes.flinkPs(train));
        try {
            awaitCheckpointWithExamples(killed, processes);
        } finally {
            killed.destroyForcibly().waitFor();
        }
        broker.send(IntStream.range(RECORDS / 2, RECORDS)
                .mapToObj(RecordedTopicIT::record)
                .toList());
        // A run drains wherever it is when its time is up, so a slow machine needs several.
        JsonNode trained = processes.json(train + " --stop-after 3s");
        assertThat(trained.get("resumed_from_examples").asInt()).isPositive();
        for (int runs = 0; runs < 10 && trained.get("examples").asInt() < RECORDS; runs++) {
            trained = processes.json(train + " --stop-after 3s");
        }
        JsonNode replayed = processes.json("replay trace --key 7");

        assertThat(replayed.get("examples").asInt()).isEqualTo(RECORDS);
        assertThat(replayed.get("model_sha256")).isEqualTo(trained.get("model_sha256"));
        List<String> ids = new ArrayList<>();
        replayed.get("updates").forEach(update -> update.get("ids").forEach(id -> ids.add(id.asText())));
        assertThat(ids).containsExactlyInAnyOrder("r5", "r2505", "r5005");
    }

    /** Once the trace has examples, the next checkpoint may have begun before them, and the one after it cannot. */
    private static void awaitCheckpointWithExamples(Process training, Processes processes) throws Exception {
        long wanted = Long.MAX_VALUE;
        for (long latest = 0; latest < wanted; ) {
            assertThat(training.waitFor(10, TimeUnit.MILLISECONDS))
                    .as(processes::err)
                    .isFalse();
            boolean learns = processes.folder().resolve("trace").toFile().length() > 20_000;
            latest = KillAndResumeIT.checkpointsIn(
                            processes.folder().resolve("checkpoints").toFile())
                    .mapToLong(KillAndResumeIT::numberOf)
                    .max()
                    .orElse(0);
            wanted = learns ? Math.min(wanted, latest + 2) : wanted;
        }
    }
}
