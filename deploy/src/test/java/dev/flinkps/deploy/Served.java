package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.internal.http.HttpServer;
import dev.flinkps.cli.internal.http.ModelRoutes;
import dev.flinkps.cli.internal.served.ServedModels;
import dev.flinkps.flink.LiveModel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Collection;
import java.util.List;

/** A model's HTTP server in this process, and a client of it. */
record Served(Collection<LiveModel> live, ServedModels models, HttpServer server, HttpClient client)
        implements AutoCloseable {
    record Reply(int status, String body) {
        JsonNode json() throws IOException {
            assertThat(status).as(body).isEqualTo(200);
            return new ObjectMapper().readTree(body);
        }

        void isError(int expected, String... causes) throws IOException {
            assertThat(status).as(body).isEqualTo(expected);
            assertThat(new ObjectMapper().readTree(body).get("error").asText()).contains(causes);
        }
    }

    static HttpServer.Settings settings(Duration idle, int busy) {
        return new HttpServer.Settings(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), null, null, 100_000, idle, busy);
    }

    static Served of(LiveModel model) throws Exception {
        return of(model, null);
    }

    /** The interactions say who has had which item. */
    static Served of(LiveModel model, String interactions) throws Exception {
        return with(
                List.of(model), ServedModels.of(model, new ServedModels.Settings(null, interactions, List.of(), "")));
    }

    LiveModel model() {
        return live.iterator().next();
    }

    static Served with(Collection<LiveModel> live, ServedModels models) {
        return new Served(
                live,
                models,
                new HttpServer(settings(Duration.ofMinutes(5), 16), new ModelRoutes(models, 500)),
                newClient());
    }

    static HttpClient newClient() {
        return HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    }

    static Reply send(HttpClient client, int port, String path, String body) throws Exception {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
        HttpResponse<String> response = client.send(
                (body == null ? request : request.POST(HttpRequest.BodyPublishers.ofString(body))).build(),
                HttpResponse.BodyHandlers.ofString());
        return new Reply(response.statusCode(), response.body());
    }

    Reply get(String path) throws Exception {
        return send(client, server.port(), path, null);
    }

    Reply post(String verb, String body) throws Exception {
        return send(client, server.port(), "/v1/models/model:" + verb, body);
    }

    Reply postTo(String path, String body) throws Exception {
        return send(client, server.port(), path, body);
    }

    Reply ask(String verb, List<String> instances) throws Exception {
        return post(verb, "{\"instances\": " + instances + "}");
    }

    @Override
    public void close() {
        server.close();
        models.close();
        live.forEach(LiveModel::close);
    }
}
