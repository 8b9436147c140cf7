package dev.flinkps.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.cli.Run;
import dev.flinkps.cli.internal.http.HttpServer;
import dev.flinkps.cli.internal.http.ModelRoutes;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.statefun.FunctionServer;
import dev.flinkps.statefun.ParameterFunctions;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import javax.net.SocketFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The forms in which clients of TensorFlow Serving and KServe send their records. JSON is written with single quotes here. */
class RequestFormsIT {
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final String ANN = "{'user': 'ann', 'ad': 'shoes'}";
    private static final String BOB = "{'user': 'bob', 'ad': 'hats'}";
    private static final String COLUMNS = "{'user': ['ann', 'bob'], 'ad': ['shoes', 'hats']}";
    private static final String WHOLE_ANN = "{'user': 'ann', 'ad': 'shoes', 'tags': ['a', 'b'], 'price': 1.50}";
    private static final String WHOLE_BOB = "{'user': 'bob', 'ad': 'hats', 'tags': ['c'], 'price': null}";

    @TempDir
    static Path folder;

    private static Served served;
    private static RecordScorer scorer;

    @BeforeAll
    static void serve() throws Exception {
        Path data = Files.writeString(
                folder.resolve("ads.csv"),
                "label,user,ad,tags,price,note,cart.0.sku,likes\n"
                        + "1,ann,shoes,a|b,1.5,,,x:0.5|y:0.25\n0,bob,hats,c,70.25,,,z:0.75\n".repeat(50));
        Run.jsonOf("train --multi tags,likes --data " + data + " --output " + folder.resolve("model"));
        scorer = RecordScorer.open(folder.resolve("model"));
        served = Served.of(LiveModel.at(folder.resolve("model").toString()));
    }

    @AfterAll
    static void stop() {
        served.close();
    }

    private static String json(String text) {
        return text.replace('\'', '"');
    }

    private static Served.Reply instances(String instances) throws Exception {
        return served.post("predict", json("{'instances': [" + instances + "]}"));
    }

    private static Served.Reply inputs(String inputs) throws Exception {
        return served.post("predict", json("{'inputs': " + inputs + "}"));
    }

    private static void assertScores(Served.Reply reply, String key, String... records) throws IOException {
        assertThat(reply.json().fieldNames()).toIterable().containsExactly(key, "model_name", "model_version");
        assertThat(reply.json().get(key))
                .map(JsonNode::floatValue)
                .isEqualTo(Stream.of(records)
                        .map(record -> scorer.score(json(record)))
                        .toList());
    }

    @Test
    void anInstanceOfColumnsGetsAScoreForEachOfItsRecords() throws Exception {
        assertThat(scorer.score(json(ANN))).isGreaterThan(scorer.score(json(BOB)) + 0.3f);
        assertScores(instances(ANN + "," + BOB), "predictions", ANN, BOB);
        assertScores(instances(COLUMNS), "predictions", ANN, BOB);
        assertScores(instances(BOB + ", " + COLUMNS.replace("user", "User")), "predictions", BOB, ANN, BOB);
        assertScores(
                instances("{'tags': [['a', 'b'], ['c']]}"), "predictions", "{'tags': ['a', 'b']}", "{'tags': ['c']}");
    }

    @Test
    void aListInAColumnOfListsBelongsToOneRecord() throws Exception {
        assertThat(scorer.format().fields()).anyMatch(field -> field.kind().equals("list with weights"));
        assertScores(instances("{'likes': ['x:0.5', 'z:0.1']}"), "predictions", "{'likes': 'x:0.5|z:0.1'}");
        assertScores(instances("{'tags': ['a', 'c']}"), "predictions", "{'tags': ['a', 'c']}");
        assertScores(
                instances("{'price': 1.50, 'user': ['ann'], 'ad': 'shoes', 'tags': ['a', 'b']}"),
                "predictions",
                WHOLE_ANN);
    }

    @Test
    void listsThatCouldMeanTwoThingsAreRefused() throws Exception {
        instances("{'user': 'ann', 'ad': ['shoes', 'hats']}")
                .isError(400, "Instance 0", "\"ad\"", "\"user\" has no list");
        instances("{'user': ['ann', 'bob'], 'tags': ['a', 'b']}").isError(400, "\"tags\" needs a list of lists");
        instances("{'note': ['x', 'y']}").isError(400, "one record or 2", "\"note\"");
        inputs("{'user': ['ann', 'bob'], 'ad': ['hats']}").isError(400, "\"ad\" has 1", "\"user\" has 2");
        instances("{'user': ['ann', 'bob'], 'cart': [{'sku': 1}, {'sku': 2}]}").isError(400, "nested lists");
        inputs("{'user': 'ann'}").isError(400, "\"user\" has no list");
        inputs(COLUMNS + ", 'instances': []").isError(400, "either");
    }

    @Test
    void aColumnOfSingleValuesMayHaveTheShapeOfNByOne() throws Exception {
        String columns = "{'user': [['ann'], [ 'bob' ]], 'ad': [['shoes'], ['hats']]}";
        assertScores(inputs(columns), "outputs", ANN, BOB);
        assertScores(instances(columns), "predictions", ANN, BOB);
        assertScores(instances("{'user': [['ann']], 'ad': [['shoes']]}"), "predictions", ANN);
        inputs("{'user': [['ann', 'bob']]}").isError(400, "a list");
    }

    @Test
    void theEntriesOfAMapBelongToOneRecord() throws Exception {
        Path data = Files.writeString(folder.resolve("map.csv"), "label,m.p,m.q\n" + "1,a,b\n0,c,d\n".repeat(50));
        Run.jsonOf("train --data " + data + " --output " + folder.resolve("map"));
        try (Served maps = Served.of(LiveModel.at(folder.resolve("map").toString()))) {
            JsonNode scores = maps.post(
                            "predict",
                            json("{'instances': [{'m': {'p': 'a', 'q': 'b'}}, {'m': [['p', 'a'], ['q', 'b']]}, "
                                    + "{'m': [{'key': 'p', 'value': 'a'}, {'key': 'q', 'value': 'b'}]}]}"))
                    .json()
                    .get("predictions");
            assertThat(scores).hasSize(3).containsOnly(scores.get(0));
        }
    }

    @Test
    void inputsByColumnAreAnsweredWithOutputs() throws Exception {
        assertScores(inputs(COLUMNS), "outputs", ANN, BOB);
        assertScores(
                inputs(
                        "{'user': ['ann' , 'bob' ], 'ad': ['shoes','hats'], 'tags': [['a', 'b'], 'c'], 'price': [1.50, NaN]}"),
                "outputs",
                WHOLE_ANN,
                WHOLE_BOB);
        assertScores(inputs("[" + ANN + "]"), "predictions", ANN);
        inputs("{'price': [1, 'dear']}").isError(400, "Instance 1", "\"price\"");
    }

    @Test
    void aBodyThatIsLongerThanTheParsersBufferIsCutInTheRightPlaces() throws Exception {
        List<String> prices = IntStream.range(0, 500).mapToObj(i -> i + ".25").toList();
        String[] records = prices.stream()
                .map(price -> "{'user': 'ann', 'price': " + price + "}")
                .toArray(String[]::new);
        String gap = "," + " ".repeat(71);
        assertScores(
                inputs("{'price': [" + String.join(gap, prices) + "], 'user': "
                        + Collections.nCopies(500, "{'b64': 'YW5u'}") + "}"),
                "outputs",
                records);
        assertScores(instances(String.join(gap, records).replace("'ann'", "['ann']")), "predictions", records);
    }

    @Test
    void columnsHaveTheLimitsOfRows() throws Exception {
        inputs("{'price': " + Collections.nCopies(501, 1) + "}").isError(400, "limit of 500");
        String column = "': " + Collections.nCopies(500, 1);
        inputs("{'" + "x".repeat(40_000) + column + ", '" + "y".repeat(40_000) + column + "}")
                .isError(400, "columns' names", "fewer instances");
    }

    @Test
    void aListOfValuesIsInTheOrderOfTheStatus() throws Exception {
        assertThat(served.get("/v1/models/model").json().get("columns"))
                .map(JsonNode::asText)
                .containsExactly("user", "ad", "tags", "price", "note", "cart.0.sku", "likes");
        assertScores(
                instances(
                        "['ann', 'shoes', ['a', 'b'], 1.50, null, null, null], ['bob', 'hats', 'c', null, null, null, null]"),
                "predictions",
                WHOLE_ANN,
                WHOLE_BOB);
        instances("['ann', 'shoes']")
                .isError(400, "Instance 0", "2 values", "[user, ad, tags, price, note, cart.0.sku, likes]");
        instances(Collections.nCopies(7, ANN).toString()).isError(400, "an object in it");
        instances("null").isError(400, "neither an object");
    }

    @Test
    void base64IsDecodedWhereverAStringMayStand() throws Exception {
        assertScores(
                instances("{'user': {'b64': 'YW5u'}, 'ad': 'shoes', 'tags': [{'b64': 'YQ=='}, 'b'], 'price': 1.5}"),
                "predictions",
                WHOLE_ANN);
        assertScores(instances("{'b64': 'Ym9iLGhhdHMsYywsLCw='}"), "predictions", WHOLE_BOB);
        instances(ANN + ", {'user': {'b64': '!'}}").isError(400, "/instances/1/user", "Base64");
        instances("{'user': {'b64': '/w=='}}").isError(400, "UTF-8");
    }

    private static byte[] gzip(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(json(text).getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }

    private static Served.Reply encoded(String encoding, byte[] body) throws Exception {
        HttpResponse<String> response = served.client()
                .send(
                        HttpRequest.newBuilder(URI.create(
                                        "http://127.0.0.1:" + served.server().port() + "/v1/models/model:predict"))
                                .header("Content-Encoding", encoding)
                                .POST(HttpRequest.BodyPublishers.ofByteArray(body))
                                .build(),
                        HttpResponse.BodyHandlers.ofString());
        return new Served.Reply(response.statusCode(), response.body());
    }

    @Test
    void aGzipBodyHasTheLimitOfAPlainOneOnceItIsInflated() throws Exception {
        String body = "{'instances': [" + ANN + "]}";
        String largest = body + " ".repeat(100_000 - body.length());
        assertScores(encoded("gzip", gzip(largest)), "predictions", ANN);
        encoded("gzip", gzip(largest + " ")).isError(413, "100000 bytes");
        encoded("gzip", Arrays.copyOf(gzip(body), 30)).isError(400, "gzip");
        encoded("br", gzip(body)).isError(415, "Use gzip");
    }

    @Test
    void aPathMayNameTheVersionThatIsServedAndNoOther() throws Exception {
        JsonNode status = served.get("/v1/models/model").json();
        String version = status.get("model_version").asText();
        assertThat(status.get("model_version_status").toString())
                .isEqualTo(json("[{'version':'" + version
                        + "','state':'AVAILABLE','status':{'error_code':'OK','error_message':''}}]"));
        String path = "/v1/models/model/versions/" + version;
        assertThat(served.get(path).json()).isEqualTo(status);
        String body = json("{'instances': [" + ANN + "]}");
        int port = served.server().port();
        for (String verb : List.of("predict", "explain", "recommend")) {
            assertThat(Served.send(served.client(), port, path + ":" + verb, body))
                    .isEqualTo(served.post(verb, body));
            Served.send(served.client(), port, "/v1/models/model/versions/7:" + verb, body)
                    .isError(404, "Version 7", version);
        }
        served.get("/v1/models/model/versions/7").isError(404, "Version 7", version);
        served.get(path + "/other").isError(404, "no such path");
        assertThat(served.get(path + "/metadata")
                        .json()
                        .at("/model_spec/version")
                        .asText())
                .isEqualTo(version);
    }

    @Test
    void theMetadataHasATensorForEachColumn() throws Exception {
        JsonNode signature = served.get("/v1/models/model/metadata")
                .json()
                .at("/metadata/signature_def/signature_def/serving_default");
        assertThat(signature.get("inputs"))
                .map(input ->
                        input.get("name").asText() + " " + input.get("dtype").asText() + " "
                                + input.at("/tensor_shape/dim").size())
                .containsExactly(
                        "user DT_STRING 1",
                        "ad DT_STRING 1",
                        "tags DT_STRING 2",
                        "price DT_DOUBLE 1",
                        "note DT_STRING 1",
                        "cart.0.sku DT_STRING 1",
                        "likes DT_STRING 2");
        assertThat(signature.at("/outputs/predictions/dtype").asText()).isEqualTo("DT_FLOAT");
    }

    private static String exchange(SocketFactory sockets, int port, String head) throws IOException {
        try (Socket socket = sockets.createSocket(LOOPBACK, port)) {
            socket.getOutputStream().write((head + "\r\nHost: 127.0.0.1\r\nConnection: close\r\n\r\n").getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }

    @Test
    void aProbeByAddressPassesACertificateForAName() throws Exception {
        Path file = folder.resolve("serve.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=ranker.example",
                        "-ext",
                        "san=dns:ranker.example",
                        "-storepass",
                        "secret",
                        "-keystore",
                        file.toString())
                .start();
        assertThat(keytool.waitFor()).isZero();
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(KeyStore.getInstance(file.toFile(), "secret".toCharArray()));
        SSLContext tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        HttpServer.Settings settings = new HttpServer.Settings(
                new InetSocketAddress(LOOPBACK, 0),
                null,
                new HttpServer.KeyStoreFile(file, "secret"),
                1000,
                Duration.ofMinutes(5),
                4);
        try (HttpServer server = new HttpServer(settings, new ModelRoutes(served.models(), 1))) {
            assertThat(exchange(tls.getSocketFactory(), server.port(), "GET /health/ready HTTP/1.1"))
                    .startsWith("HTTP/1.1 200")
                    .contains("\"ready\":true");
        }
    }

    @Test
    void jettysOwnErrorsLookLikeTheServers() throws Exception {
        for (String head : List.of(
                "GET /v1//models HTTP/1.1",
                "PUT / HTTP/1.1\r\nContent-Length: many",
                "GET / HTTP/1.1\r\nCookie: " + "x".repeat(9000))) {
            assertThat(exchange(SocketFactory.getDefault(), served.server().port(), head))
                    .startsWith("HTTP/1.1 4")
                    .contains(
                            "Content-Type: application/json", "\r\n\r\n{\"error\":\"The request cannot be answered: ");
        }
        try (FunctionServer functions =
                new FunctionServer(ParameterFunctions.of().functions(), new InetSocketAddress(LOOPBACK, 0))) {
            assertThat(exchange(
                            SocketFactory.getDefault(),
                            functions.port(),
                            "POST / HTTP/1.1\r\nContent-Length: 300000000"))
                    .startsWith("HTTP/1.1 413")
                    .contains("Content-Type: text/plain", "too large")
                    .doesNotContain("<html");
        }
    }
}
