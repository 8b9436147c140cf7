package dev.flinkps.ml.internal.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.data.BadInputException;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Asks a schema registry, and waits while that is down. Its settings have the names that Confluent's client has for them. */
public final class RegistryClient {
    public static final String URL = "schema.registry.url";

    private static final Logger LOG = LoggerFactory.getLogger(RegistryClient.class);
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Duration TIMEOUT = Duration.ofSeconds(10);
    private static final long LONGEST_PAUSE_MILLIS = 2000;
    private static final int MOST_BYTES = 16 << 20;
    /** The registry's own codes for a subject, a version or a schema that it lacks. A proxy that has lost it sends a 404 without them. */
    private static final Set<Integer> NOT_FOUND = Set.of(40401, 40402, 40403);

    private final List<String> urls;
    private final Properties settings;
    private final @Nullable Duration patience;
    private @Nullable HttpClient http;
    private int turn;
    private volatile long waitingSince;

    /** Without a patience, it waits for ever. */
    RegistryClient(Properties settings, @Nullable Duration patience) {
        this.settings = settings;
        this.patience = patience;
        urls = Arrays.stream(settings.getProperty(URL).split(",", -1))
                .map(url -> url.strip().replaceFirst("/+$", ""))
                .toList();
        if (!urls.stream().allMatch(url -> url.matches("https?://[\\w.:\\[\\]-]+(/[\\w./~%-]*)?"))) {
            throw new BadInputException(
                    "`schema-registry` takes addresses such as http://HOST:8081. Give credentials with `kafka-property`, as basic.auth.user.info=USER:PASSWORD.");
        }
    }

    /** For how long the request at hand has been failing, or 0. */
    long secondsWaited() {
        long since = waitingSince;
        return since == 0 ? 0 : (System.currentTimeMillis() - since) / 1000;
    }

    /** Empty if the registry says that it has no such thing. */
    Optional<JsonNode> get(String path) {
        long start = System.currentTimeMillis();
        try {
            for (long pause = 100; ; pause = Math.min(LONGEST_PAUSE_MILLIS, 2 * pause)) {
                try {
                    return ask(urls.get(turn) + path);
                } catch (IOException e) {
                    String reason = "The schema registry " + urls.get(turn) + " does not answer: "
                            + Objects.requireNonNullElse(e.getMessage(), "no connection") + ".";
                    if (patience != null && System.currentTimeMillis() - start > patience.toMillis()) {
                        throw new BadInputException(reason, e);
                    }
                    if (waitingSince == 0) {
                        LOG.warn("{} The records wait for it.", reason);
                    }
                    waitingSince = start;
                    turn = (turn + 1) % urls.size();
                    Thread.sleep(pause);
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UncheckedIOException(
                    new InterruptedIOException("Stopped while waiting for the schema registry."));
        } finally {
            waitingSince = 0;
        }
    }

    private Optional<JsonNode> ask(String url) throws IOException, InterruptedException {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(url))
                .timeout(TIMEOUT)
                .header("Accept", "application/vnd.schemaregistry.v1+json, application/json");
        setting("basic.auth.user.info")
                .ifPresent(user -> request.setHeader(
                        "Authorization", "Basic " + Base64.getEncoder().encodeToString(user.getBytes(UTF_8))));
        setting("bearer.auth.token")
                .ifPresent(token -> request.setHeader("Authorization", "Bearer " + token.replaceAll("\\s", "")));
        http = http != null
                ? http
                : HttpClient.newBuilder()
                        .version(HttpClient.Version.HTTP_1_1)
                        .connectTimeout(TIMEOUT)
                        .sslContext(tls())
                        .build();
        HttpResponse<InputStream> response = http.send(request.build(), HttpResponse.BodyHandlers.ofInputStream());
        int status = response.statusCode();
        JsonNode body;
        try (InputStream in = response.body()) {
            if (status == 401 || status == 403) {
                throw new BadInputException(
                        "The schema registry " + urls.get(turn) + " refuses the request with status " + status
                                + ". Give `kafka-property` basic.auth.user.info=USER:PASSWORD, or bearer.auth.token=TOKEN.");
            }
            body = JSON.readTree(in.readNBytes(MOST_BYTES));
        } catch (JsonProcessingException e) {
            throw new IOException("status " + status + ", without JSON", e);
        }
        if (status == 200 && body.path("schema").isTextual()) {
            return Optional.of(body);
        }
        if (status == 404 && NOT_FOUND.contains(body.path("error_code").asInt())) {
            return Optional.empty();
        }
        throw new IOException("status " + status + (status == 200 ? ", without a schema" : ""));
    }

    private Optional<String> setting(String name) {
        return Optional.ofNullable(settings.getProperty("schema.registry." + name, settings.getProperty(name)));
    }

    private SSLContext tls() {
        try {
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store("truststore"));
            KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
            keys.init(store("keystore"), passwordOf("keystore"));
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
            return context;
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw new BadInputException(
                    "The key store or the trust store for the schema registry cannot be read: " + e.getMessage(), e);
        }
    }

    private @Nullable KeyStore store(String kind) throws GeneralSecurityException, IOException {
        String file = settings.getProperty("schema.registry.ssl." + kind + ".location");
        return file == null ? null : KeyStore.getInstance(new File(file), passwordOf(kind));
    }

    private char @Nullable [] passwordOf(String kind) {
        String password = settings.getProperty("schema.registry.ssl." + kind + ".password");
        return password == null ? null : password.toCharArray();
    }
}
