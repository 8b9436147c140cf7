package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LateLabelsTest {
    private static final long START = 1_767_225_600;

    @TempDir
    Path folder;

    private Run train(String options) {
        return Run.of(
                "train --json --overwrite --output %s/model ".formatted(folder) + options.replace("@", folder + "/"));
    }

    private void write(String name, String text) throws IOException {
        Path file = folder.resolve(name);
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }

    private List<String> linesUnder(String name) throws IOException {
        List<String> lines = new ArrayList<>();
        try (Stream<Path> files = Files.walk(folder.resolve(name))) {
            for (Path file : files.filter(path -> path.getFileName().toString().matches("part.*jsonl"))
                    .toList()) {
                lines.addAll(Files.readAllLines(file));
            }
        }
        return lines;
    }

    private static List<Integer> counts(JsonNode result, String... names) {
        return Stream.of(names).map(name -> result.get(name).asInt()).toList();
    }

    @Test
    void filesAreJoinedWhateverTheirOrderAndSpelling() throws IOException {
        write("shown.csv", """
                id,at,city
                4,2026-01-01T09:00:00Z,Rome
                1,2026-01-01 00:00:00,Oslo
                2,2026-01-01T01:00:00+01:00,Rome
                1,2026-01-01 00:00:00,Oslo
                3,2026-01-01T00:01:00Z,Oslo
                5,yesterday,Oslo
                """);
        write("clicks.jsonl", """
                {"shown": 1.0, "at": 1767225660}
                {"shown": "1", "at": 1767225661000}
                {"shown": 2, "at": "2026-01-01T00:30:01Z"}
                {"shown": 3, "at": 1767225659, "label": true}
                {"shown": 4, "at": "2026-01-01T09:01:00Z", "label": 0}
                {"shown": 4, "at": "2026-01-01T09:02:00Z", "label": null}
                {"shown": 9, "at": 1767225660}
                """);
        String join = "--data @shown.csv --labels @clicks.jsonl --id id --label-id shown --time at --label-window 30m";

        JsonNode result =
                train(join + " --dead-letters @dead --predictions @scores").json();

        assertThat(counts(
                        result,
                        "impressions",
                        "examples",
                        "positives",
                        "late_labels",
                        "unmatched_labels",
                        "repeated_impressions",
                        "repeated_labels",
                        "dead_letters",
                        "rows"))
                .containsExactly(4, 4, 2, 1, 1, 1, 1, 4, 3);
        assertThat(linesUnder("scores"))
                .map(line -> line.replaceAll("\\D*(\\d).*(\\d)}", "$1=$2"))
                .containsExactlyInAnyOrder("1=1", "2=0", "3=1", "4=0");
        assertThat(linesUnder("dead"))
                .anyMatch(line -> line.contains("clicks.jsonl:3") && line.contains("late label: it came 1801 s after"))
                .anyMatch(line -> line.contains("clicks.jsonl:7") && line.contains("unmatched label"))
                .anyMatch(line -> line.contains("clicks.jsonl:6") && line.contains("no label"))
                .anyMatch(line -> line.contains("shown.csv:7") && line.contains("is no time"));
        Run strict = train(join);
        assertThat(strict.code()).isEqualTo(2);
        assertThat(strict.err()).contains("--on-bad-line skip");
    }

    @Test
    void aJoinThatCannotWorkIsRefusedAtOnce() throws IOException {
        write("shown.csv", "id,time,city\na,1767225600,Oslo\n");
        write("clicks.csv", "request,time\na,1767225601\n");
        write("none.csv", "");
        String join = "--data @shown.csv --labels @clicks.csv ";

        train(join + "--id id").isRefused("--id and --time");
        train(join + "--id id --time when").isRefused("when");
        train(join + "--id id --time time").isRefused("clicks.csv:2: the record has no id");
        train(join + "--id id --time time --label-id request --epochs 2").isRefused("read once");
        train(join + "--id id --time time --label-id request --remember-ids 1m").isRefused("from 1 h");
        train(join + "--id id --time time --model two-tower").isRefused("not for --model two-tower");
        train("--data @shown.csv --labels @none.csv --id id --time time").isRefused("none.csv is empty");
        train("--data @shown.csv --label-window 5m").isRefused("need --labels");
    }

    private static String rows(String header, IntFunction<String> rest) {
        return header
                + IntStream.range(0, 200)
                        .mapToObj(i -> "\n" + i + "," + rest.apply(i))
                        .collect(Collectors.joining());
    }

    @Test
    void labelsThatWouldBeMisreadAreRefused() throws IOException {
        write("shown.csv", rows("id,time,city", i -> START + ",Oslo"));
        write("reports.csv", rows("id,time,clicked", i -> START + "," + i % 2));
        write("pixels.csv", rows("id,time,x,y", i -> START + ",7," + i));
        write("bare.csv", rows("id,time", i -> String.valueOf(START)));
        String join = "--id id --time time --dead-letters @dead --data @shown.csv --labels ";

        train(join + "@reports.csv").isRefused("name its column with --label");
        train(join + "@reports.csv --label clickd").isRefused("has no label \"clickd\"");
        train(join + "@pixels.csv").isRefused("--all-clicks");
        train("--id id --time time --data @bare.csv --labels @shown.csv").isRefused("nothing to learn from");
    }

    @Test
    void clicksFromAnotherTimeZoneAreCountedAndNamed() throws IOException {
        write("shown.csv", rows("id,time,city", i -> START + ",Oslo") + "\nother," + START + ",Rome");
        write("pixels.csv", rows("id,time,x,y", i -> (START - 7200) + ",7," + i));

        Run run = train("--id id --time time --data @shown.csv --labels @pixels.csv --all-clicks");

        assertThat(counts(run.json(), "positives", "negatives", "early_labels")).containsExactly(200, 1, 200);
        assertThat(run.err()).contains("200 labels are dated long before their impressions");
    }

    private static String events(int from, int to, int step, String rest) {
        return IntStream.iterate(from, i -> i < to, i -> i + step)
                .mapToObj(i -> "{\"id\":" + i + ",\"time\":" + (START + i) + rest + "}\n")
                .collect(Collectors.joining());
    }

    /** Each run stops after a second or two, wherever that is, so it is resumed until it has come so far. */
    private JsonNode watchUntil(Predicate<JsonNode> done, String options) throws IOException {
        while (true) {
            JsonNode result = train(
                            "--watch --resume --checkpoint-dir @checkpoints --data @shown --labels @clicks --id id --time time "
                                    + options)
                    .json();
            if (done.test(result)) {
                return result;
            }
        }
    }

    @Test
    void aStopLeavesImpressionsWaitingAndASilenceMakesNoNegatives() throws IOException {
        write("shown/1.jsonl", events(0, 1000, 1, ",\"city\":\"Oslo\""));
        write("clicks/1.jsonl", events(0, 501, 4, ""));

        // The clicks' watermark is 25 s behind their last, and a window ends 100 s after its impression.
        JsonNode first = watchUntil(
                result -> result.get("examples").asInt() > 0
                        && result.get("impressions").asInt() == 1000,
                "--label-window 100s --stop-after 1s");
        assertThat(counts(first, "examples", "positives", "waiting_impressions"))
                .containsExactly(375, 94, 625);

        JsonNode silent = watchUntil(
                result -> result.get("unobserved_impressions").asInt() > 0,
                "--label-window 100s --stop-after 3s --workers 3 --label-wait 1s");
        // Clicks come at once, so only the impressions from the last slice of ten seconds on may have lost theirs.
        assertThat(counts(silent, "examples", "positives", "unobserved_impressions", "waiting_impressions"))
                .containsExactly(470, 118, 403, 127);
    }

    /** The sample has read the impressions 0 to 99, and the clicks of every fourth up to 48. */
    @Test
    void theImpressionsInAStoredSavepointGetTheirClicks() throws IOException {
        Path savepoint = Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.3/join-savepoint");
        write("shown/2.jsonl", events(100, 101, 1, ",\"city\":\"Oslo\"") + events(500, 501, 1, ",\"city\":\"Oslo\""));
        write("clicks/2.jsonl", events(48, 100, 4, "") + events(500, 501, 1, ""));

        JsonNode result = watchUntil(
                counts -> counts.get("examples").asInt() > 100,
                "--label-window 10s --stop-after 1s --workers 3 --from-savepoint " + savepoint);

        assertThat(counts(result, "examples", "positives", "repeated_labels", "dead_letters"))
                .containsExactly(101, 25, 1, 0);
    }

    /**
     * The sample has read the impressions 0 to 999, and the clicks of every fourth up to 600. Since then it has had only one, at 680, so it
     * holds the impressions whose clicks may be lost. It exists in the formats 2 and 3.
     */
    @ParameterizedTest
    @ValueSource(strings = {"join-savepoint", "join-savepoint-3"})
    void aStoredSavepointRemembersThatClicksWereMissing(String sample) throws IOException {
        Path savepoint = Path.of(System.getProperty("flinkps.root"), "examples/src/test/formats/0.4", sample);
        write("shown/2.jsonl", events(1000, 1200, 1, ",\"city\":\"Oslo\""));
        write("clicks/2.jsonl", events(800, 1200, 4, ""));

        JsonNode result = watchUntil(
                counts -> counts.get("examples").asInt() > 700,
                "--label-window 20s --stop-after 1s --workers 3 --from-savepoint " + savepoint);
        assertThat(counts(result, "examples", "positives", "unobserved_impressions"))
                .containsExactly(969, 242, 202);
    }

    @Test
    void withoutAJoinAClickAmongTheExamplesIsADeadLetter() throws IOException {
        write("in/1.jsonl", "{\"id\":1,\"city\":\"Oslo\",\"label\":0}\n{\"id\":1,\"label\":1}\n{\"id\":2}\n");
        JsonNode result;
        do {
            result = train(
                            "--watch --resume --checkpoint-dir @checkpoints --stop-after 1s --data @in --dead-letters @dead")
                    .json();
        } while (result.get("examples").asInt() < 2);

        assertThat(linesUnder("dead"))
                .singleElement()
                .asString()
                .contains("1.jsonl:2", "only an id and a label", "--labels");
    }

    @ParameterizedTest
    @ValueSource(strings = {"logistic", "deepfm --epochs 3 --hidden 4 --rank 2"})
    void aShareOfTheNegativesGivesTheScoresOfAll(String model) throws IOException {
        write(
                "log.csv",
                "label,city\n"
                        + IntStream.range(0, 100_000)
                                .mapToObj(i -> i % 2 == 0
                                        ? (i % 10 == 0 ? 1 : 0) + ",Oslo\n"
                                        : (i % 50 == 1 ? 1 : 0) + ",Rome\n")
                                .collect(Collectors.joining()));
        write("ask.csv", "city\nOslo\nRome\n");

        JsonNode result =
                train("--data @log.csv --negative-rate 0.1 --model " + model).json();

        assertThat(result.get("examples").asInt() / result.get("epochs").asInt())
                .isCloseTo(12_000 + 8800, within(300));
        List<Double> scores = Run.of("predict --model-dir %s/model --data %<s/ask.csv".formatted(folder))
                .out()
                .lines()
                .map(Double::valueOf)
                .toList();
        assertThat(scores.get(0)).isCloseTo(0.2, within(0.03));
        assertThat(scores.get(1)).isCloseTo(0.04, within(0.008));
    }

    @Test
    void theNegativeRateIsForProbabilities() throws IOException {
        write("log.csv", "label,city\n1,Oslo\n0,Rome\n");

        train("--data @log.csv --negative-rate 0").isRefused("--negative-rate must be");
        train("--data @log.csv --negative-rate 0.5 --model linear").isRefused("not for linear");
        train("--data @log.csv --negative-rate 0.5 --strategy join").isRefused("negative rate");
    }

    @Test
    void aRegressionOnLateLabelsPredictsAmountsThatAddUp() throws IOException {
        Random random = new Random(1);
        StringBuilder shown = new StringBuilder("id,time,shop\n");
        StringBuilder orders = new StringBuilder("id,time,label\n");
        double total = 0;
        for (int id = 0; id < 40_000; id++) {
            int shop = random.nextInt(20);
            shown.append("%d,%d,s%d\n".formatted(id, START + id, shop));
            if (random.nextInt(25) < shop) {
                long amount = 1 + Math.round(40 * Math.exp(0.5 * random.nextGaussian()));
                orders.append("%d,%d,%d\n".formatted(id, START + id + 1, amount));
                total += amount;
            }
        }
        write("shown.csv", shown.toString());
        write("orders.csv", orders.toString());

        train(
                        "--model deepfm-regression --hidden 8 --data @shown.csv --labels @orders.csv --id id --time time --label-window 10s")
                .json();

        DoubleSummaryStatistics amounts = Run.of("predict --model-dir %s/model --data %<s/shown.csv".formatted(folder))
                .out()
                .lines()
                .mapToDouble(Double::parseDouble)
                .summaryStatistics();
        assertThat(amounts.getMin()).isNotNegative();
        assertThat(amounts.getSum()).isCloseTo(total, within(0.05 * total));
    }
}
