package dev.flinkps.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;

/** Flink's REST API. */
record Rest(String address) {
    /** A missing node where there is no answer. */
    JsonNode get(String path) {
        try (InputStream in = new URL("http://" + address + path).openStream()) {
            return new ObjectMapper().readTree(in);
        } catch (IOException e) {
            return MissingNode.getInstance();
        }
    }

    void cancel(String job) throws Exception {
        assertThat(send("PATCH", "/jobs/" + job, "")).isEqualTo(202);
    }

    /** Returns the status. */
    int send(String method, String path, String body) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://" + address + path))
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        return HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .build()
                .send(request, HttpResponse.BodyHandlers.discarding())
                .statusCode();
    }

    void awaitCheckpoints(String job, int more) throws Exception {
        Callable<Integer> completed = () ->
                get("/jobs/" + job + "/checkpoints").at("/counts/completed").asInt();
        int before = completed.call();
        Await.until("checkpoints complete", () -> {
            assertThat(get("/jobs/" + job).path("state").asText())
                    .as(() -> get("/jobs/" + job + "/exceptions").toString())
                    .isNotEqualTo("FAILED");
            return completed.call() >= before + more;
        });
    }

    /** Our metrics of the job's first subtasks, by their last name. */
    Map<String, Double> metrics(String job) {
        Map<String, Double> values = new TreeMap<>();
        for (JsonNode vertex : get("/jobs/" + job).path("vertices")) {
            String path = "/jobs/" + job + "/vertices/" + vertex.get("id").asText() + "/subtasks/0/metrics";
            for (String id : get(path).findValuesAsText("id")) {
                if (id.contains(".ps.")) {
                    values.put(
                            id.replaceFirst(".*\\.ps\\.", ""),
                            get(path + "?get=" + URLEncoder.encode(id, UTF_8))
                                    .at("/0/value")
                                    .asDouble());
                }
            }
        }
        return values;
    }
}
