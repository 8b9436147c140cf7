package dev.flinkps.cli.internal.generate;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.internal.dispatch.Commands;
import dev.flinkps.cli.internal.terminal.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.util.function.ThrowingRunnable;

/** Runs {@code train} on impressions and late clicks that keep arriving, and {@code serve} on its versions, and asks that for scores. */
final class LiveDemo {
    private static final int IMPRESSIONS_A_SECOND = 2000;
    private static final Duration CLICK_DELAY = Duration.ofMillis(600);

    /** The log begins in the past, so that columns and a learning rate can be settled. */
    private static final int SECONDS_BEFORE = 6;

    private static final int GATE_ROWS = 3000;
    private static final int GATE_ROWS_A_SECOND = 200;
    private static final int ADS_ASKED = 1000;
    private static final Pattern ADDRESS = Pattern.compile("http://\\S+");

    private final Path folder;
    private final Terminal terminal;
    private final LateClicks feeds;
    private final StringWriter serverSays = new StringWriter();
    private final HttpClient http = HttpClient.newHttpClient();
    private final List<String> ads = new ArrayList<>();
    private final boolean[] clicked = new boolean[ADS_ASKED];
    private long second = Instant.now().getEpochSecond() - SECONDS_BEFORE;
    private String version = "";

    LiveDemo(Path folder, double signal, Terminal terminal) throws IOException {
        this.folder = folder;
        this.terminal = terminal;
        feeds = new LateClicks(LogFormat.JSON, signal, CLICK_DELAY, 1);
        AdLog log = new AdLog(LogFormat.JSON, signal);
        List<String> judged = new ArrayList<>();
        SplittableRandom ofGate = new SplittableRandom(2).split();
        for (int row = 0; row < GATE_ROWS; row++) {
            // They are spread over some steps, so that they have features too.
            judged.add(log.drawnAfter(
                    "\"label\":" + (log.draw(ofGate) ? 1 : 0) + ",\"time\":" + (second + row / GATE_ROWS_A_SECOND)));
        }
        Files.write(folder.resolve("gate.jsonl"), judged);
        SplittableRandom random = new SplittableRandom(3).split();
        for (int ad = 0; ad < ADS_ASKED; ad++) {
            clicked[ad] = log.draw(random);
            ads.add(log.drawnAfter("\"id\":" + ad));
        }
    }

    int run(Duration time, boolean json) throws Exception {
        terminal.err()
                .printf(
                        Locale.ROOT,
                        "Showing %,d ads a second. Their clicks come up to %d s later, in another folder. The job keeps the recent click rates of two ids, and the server looks them up.%n",
                        IMPRESSIONS_A_SECOND,
                        CLICK_DELAY.toMillis() * LateClicks.MOST_DELAYS / 1000);
        writeFeeds();
        Path versions = Files.createDirectory(folder.resolve("versions"));
        ScheduledExecutorService beside = Executors.newScheduledThreadPool(3);
        try {
            PrintWriter server = new PrintWriter(serverSays, true);
            List<Future<?>> tasks = List.of(
                    beside.submit(() -> Commands.run(server, server, "serve", "--model-dir=" + versions, "--port=0")),
                    eachSecond(beside, this::writeFeeds),
                    eachSecond(beside, this::ask));
            int code = Commands.run(
                    terminal.out(),
                    terminal.err(),
                    "train",
                    "--watch",
                    "--data=" + folder.resolve("shown"),
                    "--labels=" + folder.resolve("clicks"),
                    "--id=id",
                    "--time=time",
                    "--features=c1_rate,rate=click,by=c1,half-life=1m",
                    "--features=c2_rate,rate=click,by=c2,half-life=1m",
                    "--step=1s",
                    "--label-window=" + CLICK_DELAY.toMillis() * LateClicks.MOST_DELAYS + "ms",
                    "--publish=" + versions,
                    "--publish-every=2s",
                    "--checkpoint-interval=2s",
                    "--gate-data=" + folder.resolve("gate.jsonl"),
                    "--output=" + folder.resolve("model"),
                    "--stop-after=" + time.toMillis() + "ms",
                    "--json=" + json);
            for (Future<?> task : tasks) {
                if (task.isDone()) {
                    throw new IllegalStateException("The server ended with " + task.get() + ": " + serverSays);
                }
            }
            if (code == 0) {
                ask();
            }
            return code;
        } finally {
            beside.shutdownNow();
            beside.awaitTermination(1, TimeUnit.MINUTES);
        }
    }

    private static Future<?> eachSecond(ScheduledExecutorService threads, ThrowingRunnable<Exception> task) {
        return threads.scheduleWithFixedDelay(
                () -> {
                    try {
                        task.run();
                    } catch (Exception e) {
                        throw new IllegalStateException(e);
                    }
                },
                1,
                1,
                TimeUnit.SECONDS);
    }

    /** A file of each feed for each second that has passed. */
    private void writeFeeds() throws IOException {
        for (; second < Instant.now().getEpochSecond(); second++) {
            try (LogFile shown = new LogFile(folder.resolve("shown/" + second + ".jsonl"), Optional.empty());
                    LogFile clicks = new LogFile(folder.resolve("clicks/" + second + ".jsonl"), Optional.empty())) {
                for (int ad = 0; ad < IMPRESSIONS_A_SECOND; ad++) {
                    shown.add(feeds.impressionAt(1000 * second + 1000L * ad / IMPRESSIONS_A_SECOND));
                }
                feeds.clicksUntil(1000 * second + 999, clicks::add);
                shown.commit();
                clicks.commit();
            }
        }
    }

    /** Tells how the server scores some ads that were never learned, if it has a new version. */
    private synchronized void ask() throws IOException, InterruptedException {
        Matcher address = ADDRESS.matcher(serverSays.toString());
        if (!address.find()) {
            return;
        }
        HttpResponse<String> response = http.send(
                HttpRequest.newBuilder(URI.create(address.group() + ":predict"))
                        .POST(HttpRequest.BodyPublishers.ofString("{\"instances\":[" + String.join(",", ads) + "]}"))
                        .build(),
                HttpResponse.BodyHandlers.ofString());
        JsonNode answer = new ObjectMapper().readTree(response.body());
        String answering = answer.path("model_version").asText(version);
        if (answering.equals(version)) {
            return;
        }
        if (version.isEmpty()) {
            terminal.err()
                    .println("Try: curl " + address.group()
                            + ":predict -d '{\"instances\": [{\"i1\": 3, \"i2\": 40}]}'");
        }
        version = answering;
        double loss = 0;
        for (int ad = 0; ad < ADS_ASKED; ad++) {
            double score = answer.path("predictions").path(ad).asDouble();
            loss -= Math.log(clicked[ad] ? score : 1 - score) / ADS_ASKED;
        }
        terminal.err()
                .printf(
                        Locale.ROOT,
                        "Over HTTP, version %s scores %,d new ads with a log loss of %.4f.%n",
                        version,
                        ADS_ASKED,
                        loss);
    }
}
