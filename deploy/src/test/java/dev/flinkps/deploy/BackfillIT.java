package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.deploy.Visits.Visit;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** History in files, and then a topic. */
class BackfillIT {
    private static final String SHOWN = "id,time,user,price";

    @TempDir
    Path folder;

    private record Sent(long arrival, String json) {}

    private final Random random = new Random(2);
    private final List<Sent> shown = new ArrayList<>();
    private final List<Sent> clicks = new ArrayList<>();

    /** Up to a minute out of order. Some clicks come too late, and many cross any seam. */
    private void fill(int count) {
        for (Visit visit : Visits.upTo(count)) {
            shown.add(new Sent(visit.time() + random.nextInt(60_000), visit.json(SHOWN)));
            long time = visit.time() + (long) (-150_000 * Math.log(1 - random.nextDouble()));
            if (visit.click()) {
                clicks.add(new Sent(
                        time + random.nextInt(60_000), "{\"id\":\"i%d\",\"time\":%d}".formatted(visit.number(), time)));
            }
        }
        shown.sort(Comparator.comparingLong(Sent::arrival));
        clicks.sort(Comparator.comparingLong(Sent::arrival));
    }

    private static List<String> part(List<Sent> all, double from, double to) {
        return all.subList((int) (from * all.size()), (int) (to * all.size())).stream()
                .map(Sent::json)
                .toList();
    }

    private String topicWith(String name, List<String> records) throws Exception {
        String location = Broker.shared().topic(name);
        Broker.shared()
                .send(records.stream()
                        .map(json -> new ProducerRecord<String, String>(name, random.nextInt(3), null, json))
                        .toList());
        return location;
    }

    private Path file(String name, List<String> lines) throws IOException {
        return Files.write(folder.resolve(name), lines);
    }

    private static Map<String, Long> countsOf(JsonNode result) {
        Map<String, Long> counts = new TreeMap<>();
        result.properties().stream()
                .filter(field -> field.getValue().isIntegralNumber()
                        && !field.getKey().matches("bytes_moved|resumed_from_examples"))
                .forEach(field -> counts.put(field.getKey(), field.getValue().asLong()));
        return counts;
    }

    /** The latest checkpoint's metadata, as text. */
    private String checkpoint() throws IOException {
        try (Stream<Path> files = Files.walk(folder.resolve("checkpoints"))) {
            Optional<Path> latest = files.filter(file -> file.endsWith("_metadata"))
                    .max(Comparator.comparingInt(file -> Integer.parseInt(
                            file.getParent().getFileName().toString().substring("chk-".length()))));
            return latest.isEmpty() ? "" : Files.readString(latest.get(), StandardCharsets.ISO_8859_1);
        } catch (NoSuchFileException | UncheckedIOException e) {
            return "";
        }
    }

    private void killWhen(Processes processes, String train, String what, Callable<Boolean> condition)
            throws Exception {
        Process job = processes.start(Processes.flinkPs(train));
        try {
            Await.until(what, () -> {
                assertThat(job.isAlive()).as(processes::err).isTrue();
                return condition.call();
            });
        } finally {
            job.destroyForcibly().waitFor();
        }
    }

    @Test
    void parquetAndOverlappingTopicsGiveOneJoinThroughKillsOnBothSides() throws Exception {
        Processes processes = new Processes(folder);
        fill(60_000);
        String join =
                "train --json --id id --time time --label-window 10m --features seen,count=rows,by=user,half-life=1h ";
        JsonNode offline = Run.of(
                        join + "--data",
                        file("shown.jsonl", part(shown, 0, 1)),
                        "--labels",
                        file("clicks.jsonl", part(clicks, 0, 1)),
                        "--output",
                        folder.resolve("offline"))
                .json();

        file("old-shown.jsonl", part(shown, 0, 0.6));
        file("old-clicks.jsonl", part(clicks, 0, 0.55));
        processes.run(List.of(Processes.python(), "-c", """
import os, pandas
for name in ("shown", "clicks"):
    rows = pandas.read_json(f"old-{name}.jsonl", lines=True, convert_dates=False, precise_float=True)
    rows["time"] = pandas.to_datetime(rows["time"], unit="ms", utc=True)
    os.mkdir(name)
    for start in range(0, len(rows), 100):
        rows[start : start + 100].to_parquet(f"{name}/part-{start * 7919 % 100_003}.parquet", index=False)
"""));
        String train = join + "--backfill shown --backfill-labels clicks --data "
                + topicWith("fill-shown", part(shown, 0.4, 1)) + " --labels "
                + topicWith("fill-clicks", part(clicks, 0.5, 1))
                + " --until-end --output model --checkpoint-dir checkpoints --checkpoint-interval 100ms --resume";
        killWhen(
                processes,
                train,
                "a checkpoint has files left",
                () -> checkpoint().contains(".parquet"));
        killWhen(processes, train, "a checkpoint has offsets", () -> {
            String text = checkpoint();
            return !text.isEmpty() && !text.contains(".parquet");
        });
        FileUtils.deleteDirectory(folder.resolve("shown").toFile());
        JsonNode filled = new ObjectMapper().readTree(processes.run(Processes.flinkPs(train)));

        assertThat(countsOf(filled)).isEqualTo(countsOf(offline));
        assertThat(filled.get("positives").asInt()).isGreaterThan(10_000);
        Path asked = Visits.write(folder.resolve("asked.jsonl"), Visits.upTo(200), "user,price");
        assertThat(featuresIn("model", asked)).isEqualTo(featuresIn("offline", asked));
    }

    private List<Float> featuresIn(String model, Path asked) throws IOException {
        RecordScorer scorer = RecordScorer.open(folder.resolve(model));
        int field = scorer.format().fieldOf("seen");
        return Files.readAllLines(asked).stream()
                .map(scorer::exampleOf)
                .flatMap(example -> IntStream.range(0, example.size())
                        .filter(at -> example.field(at) == field)
                        .mapToObj(example::value))
                .toList();
    }

    @Test
    void aLiveJoinLearnsTheHistoryEvenIfItsTopicsBringNothingNew() throws Exception {
        fill(12_000);
        String options = "--id id --time time --label-window 1m --backfill " + file("shown.jsonl", part(shown, 0, 1))
                + " --backfill-labels " + file("clicks.jsonl", part(clicks, 0, 0.95)) + " --data "
                + topicWith("quiet-shown", part(shown, 0.9, 1)) + " --labels "
                + topicWith("quiet-clicks", part(clicks, 0.9, 0.95)) + " --output " + folder.resolve("model");
        JsonNode result = Visits.trainUntilScored(new Processes(folder), "quiet-scores", 10_000, options)
                .json();
        assertThat(result.get("impressions").asInt()).isEqualTo(12_000);
    }

    /** It had learned the first 2,000 visits, of which its topic had the second half. Its files are gone. */
    @Test
    void aStoredSavepointGoesOnInItsTopic() throws Exception {
        String topic = Broker.shared().topic("stored-fill");
        Visits.send("stored-fill", Visits.upTo(3000).subList(1000, 3000), "time,user,click");
        assertThat(Run.of(
                                "train --json --stop-after 1s --time time --data " + topic + " --from-savepoint",
                                Processes.ROOT.resolve("examples/src/test/formats/0.4/backfill"),
                                "--output",
                                folder.resolve("model"))
                        .json()
                        .get("resumed_from_examples")
                        .asInt())
                .isEqualTo(2000);
        assertThat(Visits.trainUntil(3000, "--time time --data " + topic + " --output " + folder.resolve("model"))
                        .json()
                        .get("examples")
                        .asInt())
                .isEqualTo(3000);
    }

    @Test
    void aReaderWithoutAPartitionHoldsNoWindowOpen() throws Exception {
        fill(3000);
        String topics = " --workers 4 --data " + topicWith("three-shown", part(shown, 0, 1)) + " --labels "
                + topicWith("three-clicks", part(clicks, 0, 1));
        assertThat(Visits.trainUntilScored(
                                new Processes(folder),
                                "three-scores",
                                1500,
                                "--id id --time time --label-window 1m --idle-after 1h --output "
                                        + folder.resolve("model") + topics)
                        .json()
                        .get("impressions")
                        .asInt())
                .isEqualTo(3000);
    }

    @Test
    void labelledRecordsWithoutIdsAreLearnedOnceWhateverTheirOrderAndFormat() throws Exception {
        List<Visit> visits = new ArrayList<>(Visits.upTo(6000));
        for (int at = 0; at < visits.size(); at += 100) {
            Collections.shuffle(visits.subList(at, at + 100), random);
        }
        List<String> csv = new ArrayList<>(List.of("time,user,price,click,exported"));
        visits.subList(0, 3050)
                .forEach(visit -> csv.add(Instant.ofEpochSecond(visit.time() / 1000) + ",u" + visit.user() + ","
                        + visit.price() + "," + (visit.click() ? "1,yes" : "0,no")));
        String train = "train --json --until-end --time time --overwrite --backfill " + file("old.csv", csv)
                + " --output " + folder.resolve("model") + " --data ";
        IntFunction<List<String>> from = first -> visits.subList(first, 6000).stream()
                .map(visit -> visit.json("time,user,price,click"))
                .toList();

        Run overlapping = Run.of(train + topicWith("plain-overlap", from.apply(1000)));
        assertThat(overlapping.json().get("examples").asInt()).isEqualTo(6000);
        assertThat(overlapping.err()).contains("new column \"exported\", which is not learned");
        assertThat(Run.of(train + topicWith("plain-adjacent", from.apply(3050)))
                        .json()
                        .get("examples")
                        .asInt())
                .isEqualTo(6000);

        String gapped = train + topicWith("plain-gap", from.apply(3500));
        Run.of(gapped).isRefused("There is a gap: ");
        assertThat(Run.of(gapped + " --backfill-gap 2m").json().get("examples").asInt())
                .isEqualTo(5550);
        Run.of(train
                        + topicWith(
                                "plain-other",
                                from.apply(1000).stream()
                                        .map(json -> json.replace(":\"u", ":\"user-"))
                                        .toList()))
                .isRefused("overlap in time, but");
        Run.of(gapped.replace(" --time time", "")).isRefused("--backfill needs --time");
    }
}
