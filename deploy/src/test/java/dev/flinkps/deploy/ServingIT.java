package dev.flinkps.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.cli.Run;
import dev.flinkps.cli.Shop;
import dev.flinkps.cli.internal.http.Answer;
import dev.flinkps.cli.internal.http.HttpServer;
import dev.flinkps.cli.internal.http.Routes;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.publish.VersionReader;
import dev.flinkps.statefun.FunctionServer;
import dev.flinkps.statefun.ParameterFunctions;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServingIT {
    private static final int SWAPS = 20;
    private static final List<String> ASKED =
            List.of("{\"user\": \"u1\", \"item\": 101}", "{\"user\": \"u2\", \"price\": 7.5}");

    @TempDir
    static Path folder;

    @BeforeAll
    static void train() throws IOException {
        Run.jsonOf("train --batch-size 4 --multi tags --publish-every 1round --keep 1000 --data "
                + Shop.log(folder, ModelKind.LOGISTIC) + " --output " + folder.resolve("model") + " --publish "
                + folder.resolve("all"));
    }

    private static Socket stalled(int port, String sent) throws IOException {
        Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.getOutputStream().write(sent.getBytes(UTF_8));
        return socket;
    }

    private static String halfARequest(int client) {
        return "POST /v1/models/model:predict HTTP/1.1\r\nHost: localhost\r\n"
                + (client % 2 == 0 ? "" : "Content-Length: 90000\r\n\r\n{\"inst");
    }

    /** Returns the versions that have answered. */
    private static Set<String> askUntil(AtomicBoolean done, Served served, Map<String, List<Float>> expected)
            throws Exception {
        Set<String> seen = new HashSet<>();
        while (!done.get()) {
            JsonNode reply = served.ask("predict", ASKED).json();
            seen.add(reply.get("model_version").asText());
            assertThat(reply.get("predictions"))
                    .map(JsonNode::floatValue)
                    .isEqualTo(expected.get(reply.get("model_version").asText()));
        }
        return seen;
    }

    @Test
    void throughSwapsAndBesideStalledClientsEachAnswerIsOfOneVersion(@TempDir Path live) throws Exception {
        Files.createSymbolicLink(live.resolve("chunks"), folder.resolve("all/chunks"));
        Files.createDirectories(live.resolve("versions"));
        Map<String, List<Float>> expected = new HashMap<>();
        for (long number = 1; number <= 1 + SWAPS; number++) {
            expected.put(
                    "" + number,
                    ASKED.stream()
                            .map(RecordScorer.of(VersionReader.openVersion(folder.resolve("all"), number))::score)
                            .toList());
        }
        assertThat(expected.values()).doesNotHaveDuplicates();
        List<Socket> stalled = new ArrayList<>();
        AtomicBoolean done = new AtomicBoolean();
        try (Served served = Served.of(LiveModel.at(live.toString()))) {
            served.get("/health/ready").isError(503, "No version");
            served.ask("predict", ASKED).isError(503, "No version");
            for (int client = 0; client < 200; client++) {
                stalled.add(stalled(served.server().port(), halfARequest(client)));
            }
            List<FutureTask<Set<String>>> clients = Stream.generate(
                            () -> new FutureTask<>(() -> askUntil(done, served, expected)))
                    .limit(3)
                    .toList();
            try {
                for (int number = 1; number <= 1 + SWAPS; number++) {
                    Files.createLink(
                            live.resolve("versions/" + number + ".json"),
                            folder.resolve("all/versions/" + number + ".json"));
                    String version = "\"model_version\":\"" + number + "\"";
                    Await.until(
                            version, () -> served.get("/v1/models/model").body().contains(version));
                    clients.stream()
                            .filter(client -> version.contains("\"1\""))
                            .forEach(client -> new Thread(client).start());
                }
            } finally {
                done.set(true);
                IOUtils.closeAllQuietly(stalled);
            }
            for (FutureTask<Set<String>> client : clients) {
                assertThat(client.get()).hasSizeGreaterThanOrEqualTo(SWAPS - 2);
            }
        }
    }

    @Test
    void stalledClientsDoNotBlockTheFunctionServerEither() throws Exception {
        List<Socket> stalled = new ArrayList<>();
        try (FunctionServer server = new FunctionServer(
                ParameterFunctions.of().functions(), new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
            for (int client = 0; client < 200; client++) {
                stalled.add(stalled(server.port(), halfARequest(client)));
            }
            assertThat(Served.send(Served.newClient(), server.port(), "/", null).status())
                    .isEqualTo(405);
        } finally {
            IOUtils.closeAllQuietly(stalled);
        }
    }

    @Test
    void aTopicIsFollowed() throws Exception {
        String topic = Broker.shared().topic("served-versions");
        Run.jsonOf("train --batch-size 4 --multi tags --data " + Shop.log(folder, ModelKind.LOGISTIC) + " --output "
                + folder.resolve("other") + " --publish " + topic);
        float expected = RecordScorer.open(folder.resolve("other")).score(ASKED.get(0));
        try (Served served = Served.of(LiveModel.of(KafkaTopic.parse(topic)))) {
            Await.until(
                    "the last version answers",
                    () -> served.ask("predict", ASKED).body().contains("[" + expected + ","));
        }
    }

    /** The paths and the fields are those of KServe's data plane V1. */
    @Test
    void itSpeaksKServesProtocolAndNamesWhatIsWrong() throws Exception {
        try (Served served = Served.of(LiveModel.at(folder.resolve("model").toString()))) {
            assertThat(served.get("/").body()).isEqualTo("{\"status\":\"alive\",\"live\":true}");
            assertThat(served.get("/v1/models").body()).isEqualTo("{\"models\":[\"model\"]}");
            assertThat(served.get("/v1/models/model").body()).startsWith("{\"name\":\"model\",\"ready\":true,");
            assertThat(served.ask("predict", List.of()).json().get("predictions"))
                    .isEmpty();
            assertThat(served.ask("predict", List.of("\"u1,101,,,\"")).json().at("/predictions/0"))
                    .isEqualTo(served.ask("explain", ASKED).json().at("/predictions/0"));
            assertThat(served.ask("explain", ASKED)
                            .json()
                            .at("/explanations/1/contributions")
                            .fieldNames())
                    .toIterable()
                    .containsExactly("user=u2", "price in [4, 8)", "price in [7.5, 8)", "price");

            served.get("/v1/models/other").isError(404, "/v1/models/model");
            served.get("/v1/models/model:predict").isError(405, "POST");
            served.ask("predict", List.of(ASKED.get(0), "{\"price\": \"dear\"}"))
                    .isError(400, "Instance 1", "column \"price\"");
            served.ask("predict", List.of("{\"usr\": \"u1\"}"))
                    .isError(400, "Instance 0", "none of the model's columns");
            served.ask("predict", List.of("[1, 2]")).isError(400, "Instance 0", "2 values", "4 columns");
            served.ask("predict", Collections.nCopies(501, "{}")).isError(400, "limit of 500");
            served.post("predict", "{\"instances\": [{").isError(400, "not valid JSON");
            served.post("predict", "{\"rows\": []}").isError(400, "\"instances\"");
            served.ask("recommend", List.of("\"u1\"")).isError(400, "Only mf and two-tower");
            try (Socket large = stalled(served.server().port(), halfARequest(1).replace("90000", "100001"))) {
                assertThat(new String(large.getInputStream().readNBytes(12), UTF_8))
                        .endsWith("413");
            }
            assertThat(served.get("/metrics").body())
                    .contains("flinkps_requests_total{route=\"predict\",status=\"400\"} 6.0");
        }
    }

    @Test
    void overloadGetsA429AndASilentClientIsDropped() throws Exception {
        Semaphore entered = new Semaphore(0);
        Semaphore release = new Semaphore(0);
        Routes slow = (method, path, body) -> {
            entered.release();
            release.acquireUninterruptibly();
            return new Answer(200, "text/plain", new byte[1], "");
        };
        try (HttpServer server = new HttpServer(Served.settings(Duration.ofSeconds(2), 1), slow);
                Socket first = stalled(server.port(), "GET / HTTP/1.0\r\n\r\n");
                Socket silent = stalled(server.port(), halfARequest(1))) {
            entered.acquire();
            Served.Reply second = Served.send(Served.newClient(), server.port(), "/", null);
            release.release();
            second.isError(429, "limit of 1");
            assertThat(new String(first.getInputStream().readAllBytes(), UTF_8)).contains(" 200 ");
            assertThat(new String(silent.getInputStream().readAllBytes(), UTF_8))
                    .contains(" 408 ");
        }
    }

    @Test
    void theManualsCommandsWork(@TempDir Path own) throws Exception {
        String commands = String.join("", new ManualPage("docs/serving.md").blocks("sh"))
                .replace("8000", "" + Await.freePorts(1)[0]);
        assertThat(ManualPage.run(new Processes(own), commands))
                .contains(
                        "\"ready\":true",
                        "\"explanations\":[{\"bias\"",
                        "flinkps_instances_total 3.0",
                        "Send the server's token")
                .containsPattern("(?s)(\\{\"predictions\":\\[0\\.[0-9]+[],].*){3}");
    }
}
