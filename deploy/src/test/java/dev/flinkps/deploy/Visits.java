package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.cli.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A log in which clicks depend on the user, the price and the slot, but not on the colour. */
final class Visits {
    static final long START = 1_767_225_600_000L;
    static final long STEP = 200;

    record Visit(int number, int user, int city, double price, int colour, int slot, boolean click) {
        long time() {
            return START + number * STEP;
        }

        boolean like() {
            return click && number % 3 == 0;
        }

        /** With the named columns. */
        String json(String columns) {
            Map<String, Object> all = Map.of(
                    "id",
                    "i" + number,
                    "time",
                    time(),
                    "user",
                    "u" + user,
                    "city",
                    "c" + city,
                    "price",
                    price,
                    "colour",
                    "k" + colour,
                    "slot",
                    "s" + slot,
                    "click",
                    click ? 1 : 0,
                    "like",
                    like() ? 1 : 0);
            ObjectNode json = JsonNodeFactory.instance.objectNode();
            Arrays.stream(columns.split(",", -1)).forEach(column -> json.putPOJO(column, all.get(column)));
            return json.toString();
        }
    }

    private Visits() {}

    static List<Visit> upTo(int count) {
        Random random = new Random(1);
        return IntStream.range(0, count)
                .mapToObj(number -> {
                    int user = random.nextInt(100);
                    int city = random.nextInt(5);
                    double price = Math.round(100 * Math.exp(random.nextGaussian())) / 100.0 + 0.005;
                    int slot = random.nextInt(2);
                    double margin = (user % 5 - 2) * 0.6 - 0.5 * Math.log(price) + (slot == 0 ? 1 : -1) - 1.5;
                    return new Visit(
                            number,
                            user,
                            city,
                            price,
                            random.nextInt(3),
                            slot,
                            random.nextDouble() < 1 / (1 + Math.exp(-margin)));
                })
                .toList();
    }

    static void send(String topic, List<Visit> visits, String columns) throws Exception {
        Broker.shared()
                .send(visits.stream()
                        .map(visit -> new ProducerRecord<String, String>(
                                topic, visit.number() % 3, null, visit.json(columns)))
                        .toList());
    }

    static Path write(Path file, List<Visit> visits, String columns) throws IOException {
        return Files.write(
                file, visits.stream().map(visit -> visit.json(columns)).toList());
    }

    /** Starts a stream again and again until it has learned so many examples. The result has what all starts have said. */
    static Run trainUntil(long examples, String options) throws IOException {
        StringBuilder said = new StringBuilder();
        for (int starts = 0; ; starts++) {
            assertThat(starts).as(said::toString).isLessThan(20);
            Run run = Run.of("train --json --resume --stop-after 2s " + options);
            said.append(run.err());
            if (run.json().path("examples").asLong() >= examples) {
                return new Run(run.code(), run.out(), said.toString());
            }
        }
    }

    /** Runs a stream in a process of its own until its topic of predictions has so many, and stops it. A join needs this, since a new start would not know its feeds' time. */
    static Run trainUntilScored(Processes processes, String topic, int count, String options) throws Exception {
        Process job = processes.start(Processes.flinkPs("train --json --resume --checkpoint-interval 1s --predictions "
                + Broker.shared().topic(topic) + " " + options));
        try {
            Await.until(count + " are scored", () -> {
                assertThat(job.isAlive()).as(processes::err).isTrue();
                return Broker.shared().committed(topic).size() >= count;
            });
            job.destroy();
            return new Run(job.waitFor(), Files.readString(processes.folder().resolve("out")), processes.err());
        } finally {
            job.destroyForcibly();
        }
    }

    static List<Double> scores(Object model, Path data) {
        Run run = Run.of("predict --model-dir " + model + " --data " + data);
        assertThat(run.code()).as(run.err()).isZero();
        return run.out().lines().map(Double::valueOf).toList();
    }
}
