package dev.flinkps.cli.internal.serve;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.flinkps.cli.internal.files.UserJars;
import dev.flinkps.cli.internal.http.HttpServer;
import dev.flinkps.cli.internal.http.ModelRoutes;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.configuration.MemorySize;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options with which {@code serve} answers for a model over HTTP. */
final class ModelServing {
    private static final String PASSWORD = "FLINK_PS_KEYSTORE_PASSWORD";

    @Option(
            names = "--model-dir",
            paramLabel = "DIR|TOPIC",
            description =
                    "A saved model, or a folder or kafka://HOST:PORT/TOPIC of published versions. It is followed while the server runs.")
    @Nullable
    String location;

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description = "The model's name in its paths (default: ${DEFAULT-VALUE}).")
    private String name = "model";

    @Option(
            names = "--token-file",
            paramLabel = "FILE",
            description = "Holds a token that all requests but probes must bear.")
    private @Nullable Path tokenFile;

    @Option(
            names = "--tls-keystore",
            paramLabel = "FILE",
            description = "Speak HTTPS, with the key in this PKCS #12 file. Its password is in the variable " + PASSWORD
                    + ".")
    private @Nullable Path keyStore;

    @Option(
            names = "--data",
            paramLabel = "PATH",
            description = "For :recommend, the interactions that name the items (default: those of training).")
    private @Nullable String interactions;

    @Option(names = "--jar", paramLabel = "FILE", description = "The jar with the model's own net. May be repeated.")
    private List<Path> jars = new ArrayList<>();

    @Option(names = "--max-body", paramLabel = "SIZE", description = "A larger request gets a 413 (default: 4m).")
    private MemorySize body = MemorySize.ofMebiBytes(4);

    @Option(
            names = "--max-instances",
            paramLabel = "N",
            description = "The records in one request (default: ${DEFAULT-VALUE}).")
    private int instances = 10_000;

    @Option(
            names = "--max-requests",
            paramLabel = "N",
            description = "Those that are answered at a time. Further ones get a 429 (default: ${DEFAULT-VALUE}).")
    private int requests = 128;

    @Option(
            names = "--idle-timeout",
            paramLabel = "TIME",
            description = "A connection that is silent for so long is closed (default: 30s).")
    private Duration idle = Duration.ofSeconds(30);

    /** The options of this class, which mean nothing without a model. */
    static Set<String> options() {
        return CommandLine.Model.CommandSpec.forAnnotatedObject(new ModelServing())
                .optionsMap()
                .keySet();
    }

    private HttpServer.Settings settings(InetSocketAddress address) throws IOException {
        Require.that(
                name.matches("[A-Za-z0-9][\\w.-]{0,99}"),
                "--name takes up to 100 letters, digits, dots, hyphens and underscores.");
        Require.between("--max-body", body.getBytes(), 1, 1 << 30);
        Require.between("--max-instances", instances, 1, 10_000_000);
        Require.between("--max-requests", requests, 1, 10_000);
        Require.that(idle.toMillis() >= 100 && idle.toHours() < 24, "--idle-timeout must be from 100ms to a day.");
        String token = null;
        if (tokenFile != null) {
            Require.that(
                    Files.isRegularFile(tokenFile) && Files.size(tokenFile) <= 4096,
                    "--token-file: " + tokenFile + " is no file of up to 4 KiB.");
            token = new String(Files.readAllBytes(tokenFile), UTF_8)
                    .replace("\uFEFF", "")
                    .strip();
            Require.that(
                    token.matches("[!-~]+"), "--token-file: " + tokenFile + " must hold one word of ASCII characters.");
        }
        HttpServer.KeyStoreFile keys = keyStore == null
                ? null
                : new HttpServer.KeyStoreFile(keyStore, System.getenv().getOrDefault(PASSWORD, ""));
        return new HttpServer.Settings(address, token, keys, (int) body.getBytes(), idle, requests);
    }

    private static LiveModel open(String location, Spec kafka) throws IOException, InterruptedException {
        if (KafkaTopic.isNamedBy(location)) {
            Places.topic(kafka, location).requireExists();
            return LiveModel.of(Places.topic(kafka, location));
        }
        Locations.local(location)
                .ifPresent(folder ->
                        Require.that(Files.isDirectory(folder), "--model-dir: there is no folder " + location + "."));
        return LiveModel.at(location);
    }

    /** Serves until the process is told to end, and then answers the requests that it has begun. */
    void run(InetSocketAddress address, Spec kafka, Terminal terminal) throws IOException, InterruptedException {
        HttpServer.Settings settings = settings(address);
        if (!jars.isEmpty()) {
            UserJars.load(jars);
        }
        if (!address.getAddress().isLoopbackAddress() && (tokenFile == null || keyStore == null)) {
            terminal.warn("Other machines can reach this server. Consider --token-file and --tls-keystore.");
        }
        try (LiveModel model = open(requireNonNull(location), kafka);
                HttpServer server = new HttpServer(settings, new ModelRoutes(model, name, instances, interactions))) {
            Runtime.getRuntime().addShutdownHook(new Thread(server::close));
            terminal.err()
                    .println("Serving at " + (keyStore == null ? "http://" : "https://") + address.getHostString() + ":"
                            + server.port() + "/v1/models/" + name + " until Ctrl-C.");
            watch(model, terminal);
        }
    }

    /** The log is off by default, and a server that has gone stale must say so. */
    private void watch(LiveModel model, Terminal terminal) throws InterruptedException {
        if (model.current().isEmpty()) {
            terminal.err()
                    .println("Not ready yet: waiting for a model in " + Terminal.printable(String.valueOf(location))
                            + ".");
        }
        while (true) {
            Thread.sleep(1000);
            if (model.problems() > 0) {
                terminal.warn(
                        "A new model or version could not be read. The one before it goes on serving. flink-ps inspect says why.");
            }
        }
    }
}
