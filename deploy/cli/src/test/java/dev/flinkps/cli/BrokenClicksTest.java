package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An hour with four impressions a second. Every fourth is clicked, a minute later on average. */
class BrokenClicksTest {
    private static final long START = 1_704_067_200_000L;
    private static final long MINUTE = 60_000;
    private static final int A_MINUTE = 240;
    private static final double NEXT_YEAR = 366 * 1440;

    private record Event(String id, double minute) {}

    @TempDir
    Path folder;

    private final List<Event> shown = new ArrayList<>();
    private final List<Event> clicks = new ArrayList<>();

    @BeforeEach
    void drawTheLog() {
        Random random = new Random(1);
        for (int i = 0; i < 60 * A_MINUTE; i++) {
            shown.add(new Event("i" + i, (double) i / A_MINUTE));
            if (i % 4 == 0) {
                clicks.add(new Event("i" + i, (double) i / A_MINUTE + Math.min(9, random.nextExponential())));
            }
        }
        clicks.sort(Comparator.comparingDouble(Event::minute));
    }

    private static Stream<Event> between(List<Event> events, double from, double to) {
        return events.stream().filter(event -> event.minute >= from && event.minute < to);
    }

    private static Stream<Event> misdated(int count) {
        return IntStream.range(0, count).mapToObj(i -> new Event("wrong" + i, NEXT_YEAR + i));
    }

    private void write(String name, Stream<Event> events) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.write(
                folder.resolve(name),
                Stream.concat(
                                Stream.of("id,time,city"),
                                events.map(event ->
                                        event.id + "," + (START + Math.round(event.minute * MINUTE)) + ",Oslo"))
                        .toList());
    }

    private Run train(String options) {
        return Run.of(
                ("train --json --overwrite --output @model --data @shown --labels @clicks --id id --time time --label-window 10m"
                                + options)
                        .replace("@", folder + "/"));
    }

    /** Each run stops after a second, wherever that is, so it is resumed until it has come so far. */
    private JsonNode watchUntil(Predicate<JsonNode> done, String options) throws IOException {
        while (true) {
            Run run = train(" --watch --resume --checkpoint-dir @checkpoints --stop-after 1s" + options);
            if (!run.err().contains("no model") && done.test(run.json())) {
                return run.json();
            }
        }
    }

    private void assertTheScoreIsTheTrueRate() throws IOException {
        Files.writeString(folder.resolve("ask.csv"), "city\nOslo\n");
        Run scored = Run.of("predict --model-dir %s/model --data %<s/ask.csv".formatted(folder));
        assertThat(Double.valueOf(scored.out().strip())).isCloseTo(0.25, withinPercentage(5));
    }

    @ParameterizedTest
    @CsvSource({"60, 99, 4.5", "50, 99, 14.5", "35, 59, 28.5"})
    void impressionsWhoseClicksAreMissingAreLeftOut(double from, double to, double mostMinutes) throws IOException {
        write("shown/1.csv", shown.stream());
        write("clicks/1.csv", Stream.concat(between(clicks, 0, from), between(clicks, to, 99)));

        JsonNode result = train("").json();

        assertThat(result.get("unobserved_impressions").asDouble() / A_MINUTE).isBetween(mostMinutes - 2, mostMinutes);
        assertTheScoreIsTheTrueRate();
    }

    @Test
    void clicksThatTakeLongerThanTheFeedsLastAreRefused() throws IOException {
        write("shown/1.csv", between(shown, 0, 9));
        Random random = new Random(2);
        write(
                "clicks/1.csv",
                between(shown, 0, 9)
                        .filter(event -> random.nextBoolean())
                        .map(event -> new Event(event.id, event.minute + 9 * random.nextExponential()))
                        .filter(click -> click.minute < 9));
        train("").isRefused("no impression is known to be a negative");
        assertThat(folder.resolve("model/manifest.json")).doesNotExist();
    }

    @Test
    void theSameImpressionsAreLearnedInAnyOrderAndWithAnyWorkers() throws IOException {
        List<List<Integer>> counts = new ArrayList<>();
        for (int workers : new int[] {1, 3}) {
            write("shown/1.csv", shown.stream());
            write("clicks/1.csv", clicks.stream().filter(click -> click.minute > 12 && (int) click.minute != 40));
            JsonNode result = train(" --negative-rate 0.1 --workers " + workers).json();
            counts.add(Stream.of("positives", "negatives", "examples")
                    .map(name -> result.get(name).asInt())
                    .toList());
            Collections.shuffle(shown, new Random(2));
            Collections.shuffle(clicks, new Random(3));
        }

        assertThat(counts.get(1)).isEqualTo(counts.get(0));
        double positives = counts.get(0).get(0);
        assertThat(counts.get(0).get(1) / 3.0).isCloseTo(positives, withinPercentage(2));
        assertThat(counts.get(0).get(2) - positives).isCloseTo(0.3 * positives, withinPercentage(10));
    }

    @Test
    void recordsDatedNextYearMoveNoClockNorDoesARestoreForgetAGap() throws IOException {
        write("shown/1.csv", Stream.concat(between(shown, 0, 40), misdated(15)));
        write("clicks/1.csv", Stream.concat(between(clicks, 0, 20), misdated(15)));
        JsonNode first = watchUntil(
                result -> result.get("examples").asInt() > 0
                        && result.get("impressions").asInt() > 40 * A_MINUTE,
                "");
        assertThat(first.get("examples").asInt()).isLessThan(8 * A_MINUTE);

        write("shown/2.csv", between(shown, 40, 60));
        write("clicks/2.csv", Stream.concat(between(clicks, 25, 60), misdated(1)));
        JsonNode second = watchUntil(
                result -> result.get("waiting_impressions").asInt() < 13 * A_MINUTE
                        && result.get("impressions").asInt() > 60 * A_MINUTE,
                " --workers 3");

        assertThat(second.get("late_impressions").asInt()).isZero();
        assertThat(second.get("late_labels").asInt()).isZero();
        assertThat(second.get("unobserved_impressions").asDouble() / A_MINUTE).isBetween(8.0, 9.7);
        assertTheScoreIsTheTrueRate();
    }

    @ParameterizedTest
    @CsvSource({
        "''",
        "' --watch --stop-after 5m --checkpoint-dir @checkpoints --checkpoint-interval 1s --publish-every 1s --publish @versions'"
    })
    void clicksThatMatchNoIdAreRefused(String options) throws IOException {
        write("shown/1.csv", shown.stream());
        write("clicks/1.csv", clicks.stream().map(click -> new Event("other-" + click.id, click.minute)));

        train(options).isRefused("spell the ids alike");

        assertThat(Run.of("predict --model-dir %s/model --data %<s/shown".formatted(folder))
                        .code())
                .isEqualTo(2);
        assertThat(Run.of("predict --model-dir %s/versions --data %<s/shown".formatted(folder))
                        .code())
                .isEqualTo(2);
    }

    @Test
    void clicksFromAZoneAheadAndAnIdThatIsAUsersAreRefused() throws IOException {
        write("shown/1.csv", between(shown, 0, 5));
        write("clicks/1.csv", between(clicks, 0, 5).map(click -> new Event(click.id, click.minute + 60)));
        train("").isRefused("in one zone");

        Files.write(
                folder.resolve("shown/1.csv"),
                Stream.concat(
                                Stream.of("id,time,city"),
                                IntStream.range(0, 500).mapToObj(i -> "i" + i % 50 + "," + (START + i) + ",c" + i % 7))
                        .toList());
        write("clicks/1.csv", between(clicks, 0, 5));
        train("").isRefused("identifies one impression");
    }
}
