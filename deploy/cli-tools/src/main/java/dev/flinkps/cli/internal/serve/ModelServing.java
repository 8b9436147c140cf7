package dev.flinkps.cli.internal.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.cli.internal.files.UserJars;
import dev.flinkps.cli.internal.http.HttpServer;
import dev.flinkps.cli.internal.http.ModelRoutes;
import dev.flinkps.cli.internal.served.Challenger;
import dev.flinkps.cli.internal.served.Problems;
import dev.flinkps.cli.internal.served.ServedModels;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.items.CatalogueFiles;
import dev.flinkps.ml.internal.items.CatalogueSource;
import dev.flinkps.ml.internal.items.CatalogueTopic;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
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
                    "A saved model, or a folder or kafka://HOST:PORT/TOPIC of published versions. It is followed while the server runs. May be repeated, with a --name for each.")
    List<String> locations = new ArrayList<>();

    @Option(
            names = "--name",
            paramLabel = "NAME",
            description =
                    "The model's name in its paths (default: model). May be repeated, in the order of --model-dir.")
    private List<String> names = new ArrayList<>();

    @Option(
            names = "--items",
            paramLabel = "PATH|TOPIC",
            description =
                    "The catalogue of the items to recommend: a table or a compacted topic, which is followed (default: the items that the model has met).")
    private @Nullable String items;

    @Option(
            names = "--items-id",
            paramLabel = "COLUMN",
            description = "The catalogue's column of ids (default: the model's, or else item_id, item or id).")
    private @Nullable String itemsId;

    @Option(
            names = "--challenger",
            paramLabel = "OLD:NEW:SHARE",
            description =
                    "Let model NEW answer for this share of the users of model OLD, such as 0.1. May be repeated.")
    private List<String> challengers = new ArrayList<>();

    @Option(
            names = "--split-by",
            paramLabel = "COLUMN",
            description = "With --challenger, the column that names the user.")
    private @Nullable String splitBy;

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
            description =
                    "For :recommend, the interactions that say who has had which item (default: those of training).")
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
        Require.between("The number of models", locations.size(), 1, ServedModels.MOST_MODELS);
        names = names.isEmpty() && locations.size() == 1 ? List.of("model") : names;
        Require.that(
                names.size() == locations.size() && Set.copyOf(names).size() == names.size(),
                "Each --model-dir needs a --name of its own.");
        names.forEach(name -> Require.that(
                name.matches("[A-Za-z0-9][\\w.-]{0,99}"),
                "--name takes up to 100 letters, digits, dots, hyphens and underscores."));
        Require.that(challengers.isEmpty() == (splitBy == null), "--challenger and --split-by go together.");
        Require.that(itemsId == null || items != null, "--items-id needs --items.");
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
        Problems problems = new Problems(problem -> terminal.say("Warning: " + problem));
        ServedModels.Settings beside = new ServedModels.Settings(
                catalogueOf(kafka, problems),
                interactions,
                challengers.stream().map(Challenger::parse).toList(),
                splitBy == null ? "" : Cells.normalized(splitBy));
        Map<String, LiveModel> live = new LinkedHashMap<>();
        try {
            for (int at = 0; at < names.size(); at++) {
                live.put(names.get(at), open(locations.get(at), kafka));
            }
            try (ServedModels models = new ServedModels(live, beside, problems);
                    HttpServer server = new HttpServer(settings, new ModelRoutes(models, instances))) {
                Runtime.getRuntime().addShutdownHook(new Thread(server::close));
                names.forEach(name -> terminal.err()
                        .println("Serving at " + (keyStore == null ? "http://" : "https://") + address.getHostString()
                                + ":" + server.port() + "/v1/models/" + name + " until Ctrl-C."));
                watch(List.copyOf(live.values()), terminal);
            }
        } finally {
            live.values().forEach(LiveModel::close);
        }
    }

    private @Nullable Function<String, CatalogueSource> catalogueOf(Spec kafka, Problems problems)
            throws InterruptedException {
        String place = items;
        if (place == null) {
            return null;
        }
        if (!KafkaTopic.isNamedBy(place)) {
            Locations.local(place)
                    .ifPresent(path -> Require.that(Files.exists(path), "--items: there is no " + place + "."));
            return column -> new CatalogueFiles(place, CatalogueSource.Ids.of(itemsId, column));
        }
        KafkaTopic topic = Places.topic(kafka, place);
        topic.requireExists();
        return column -> new CatalogueTopic(topic, CatalogueSource.Ids.of(itemsId, column), problems::report);
    }

    /** The log is off by default, and a server that has gone stale must say so. */
    private void watch(List<LiveModel> models, Terminal terminal) throws InterruptedException {
        for (int at = 0; at < models.size(); at++) {
            if (models.get(at).current().isEmpty()) {
                terminal.err()
                        .println(
                                "Not ready yet: waiting for a model in " + Terminal.printable(locations.get(at)) + ".");
            }
        }
        while (true) {
            Thread.sleep(1000);
            if (models.stream().anyMatch(model -> model.problems() > 0)) {
                terminal.warn(
                        "A new model or version could not be read. The one before it goes on serving. flink-ps inspect says why.");
            }
        }
    }
}
