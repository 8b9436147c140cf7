package dev.flinkps.cli.internal.flink;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The REST endpoint of a Flink cluster. */
public record ClusterAddress(String host, int port) {
    /** A setting that only the clusters of {@code cluster start} have. */
    public static final String LOCAL_MARKER = "flink-ps.local-cluster";

    private static final Pattern FORM = Pattern.compile("(?:http://)?([\\w.-]+|\\[[0-9a-fA-F:]+]):([0-9]{1,5})/?");
    private static final Duration TIMEOUT = Duration.ofSeconds(5);

    public static ClusterAddress parse(String text) {
        Matcher parts = FORM.matcher(text);
        if (!parts.matches() || Integer.parseInt(parts.group(2)) > 65_535) {
            throw new IllegalArgumentException("expected HOST:PORT, such as localhost:8081, but got \"" + text + "\"");
        }
        return new ClusterAddress(parts.group(1), Integer.parseInt(parts.group(2)));
    }

    /** Empty if no Flink answers. */
    public Optional<JsonNode> overview() {
        return get("/overview").filter(json -> json.has("slots-total"));
    }

    public Optional<JsonNode> get(String path) {
        try {
            URLConnection connection = new URL("http", host, port, path).openConnection();
            connection.setConnectTimeout((int) TIMEOUT.toMillis());
            connection.setReadTimeout((int) TIMEOUT.toMillis());
            try (InputStream in = connection.getInputStream()) {
                return Optional.of(new ObjectMapper().readTree(in.readNBytes(1 << 24)));
            }
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** The JobManager's configuration. Empty if no Flink answers. */
    Map<String, String> settings() {
        Map<String, String> found = new TreeMap<>();
        get("/jobmanager/config")
                .ifPresent(config -> config.forEach(entry -> found.put(
                        entry.path("key").asText(), entry.path("value").asText())));
        return found;
    }

    /** Flink itself would retry a dead address for a minute, and wait five for slots. */
    public void requireSlots(int needed) {
        JsonNode overview = overview()
                .orElseThrow(() -> new BadInputException("No Flink cluster answers at " + this
                        + ". To start one here: flink-ps cluster start --dir DIR"));
        // On Kubernetes or YARN, a cluster starts TaskManagers when a job asks for them.
        boolean fixedSize = settings().containsKey(LOCAL_MARKER);
        int slots = overview.get("slots-total").asInt();
        Require.that(
                !fixedSize || slots >= needed,
                "The job needs " + needed + " slots, but the cluster at " + this + " has " + slots + ".");
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }
}
