package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.cli.internal.served.ModelState;
import dev.flinkps.cli.internal.served.NamedModel;
import dev.flinkps.cli.internal.served.NotReady;
import dev.flinkps.cli.internal.served.ServedModels;
import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The paths of KServe's V1 protocol, of TensorFlow Serving's and of the V2 protocol, with recommendations, probes and metrics. */
public final class ModelRoutes implements Routes {
    private static final Set<String> POSTED = Set.of("predict", "explain", "recommend", "infer");
    private static final Pattern OF_A_MODEL = Pattern.compile("/(v[12])/models/([^/:]+)(?:/versions/([^/:]+))?(.*)");

    private static final Map<String, String> OF_THE_SERVER = Map.of(
            "/",
            "live",
            "/health/live",
            "live",
            "/v2/health/live",
            "live",
            "/health/ready",
            "ready",
            "/v2/health/ready",
            "ready",
            "/metrics",
            "metrics",
            "/v1/models",
            "list",
            "/v2",
            "server");

    /** By the protocol and what follows the model. */
    private static final Map<String, String> OF_MODELS = Map.of(
            "v1",
            "status",
            "v1/metadata",
            "metadata",
            "v1:predict",
            "predict",
            "v1:explain",
            "explain",
            "v1:recommend",
            "recommend",
            "v2",
            "tensors",
            "v2/ready",
            "model_ready",
            "v2/infer",
            "infer");

    private final ServedModels models;
    private final ServerMetrics metrics;
    private final Budget budget = new Budget();
    private final ModelRequest.Server server;
    private final Map<String, ServedVersion> newest = new ConcurrentHashMap<>();

    public ModelRoutes(ServedModels models, int mostInstances) {
        this.models = models;
        metrics = new ServerMetrics(models);
        server = new ModelRequest.Server(models, mostInstances, metrics, this::versionOf);
    }

    private ServedVersion versionOf(ModelState state) {
        ServedVersion known = newest.get(state.name());
        if (known == null || !known.state.equals(state)) {
            known = new ServedVersion(state);
            newest.put(state.name(), known);
        }
        return known;
    }

    /** What a path asks for: a route, if there is one, any model, and the version that must answer, if it names one. */
    private record Target(
            @Nullable String route,
            @Nullable NamedModel model,
            @Nullable String version) {}

    private Target targetOf(String path) {
        Matcher parts = OF_A_MODEL.matcher(path);
        NamedModel model = parts.matches() ? models.named(parts.group(2)).orElse(null) : null;
        return model == null
                ? new Target(OF_THE_SERVER.get(path), null, null)
                : new Target(
                        OF_MODELS.get(parts.group(1) + parts.group(4)),
                        model,
                        "latest".equals(parts.group(3)) ? null : parts.group(3));
    }

    @Override
    public boolean isOpen(String path) {
        String route = OF_THE_SERVER.get(path);
        return "live".equals(route) || "ready".equals(route);
    }

    @Override
    public void onAnswer(String path, int status, long nanos) {
        metrics.onAnswer(Objects.requireNonNullElse(targetOf(path).route, "other"), status, nanos);
    }

    @Override
    public Answer answer(String method, String path, byte[] body) {
        Target target = targetOf(path);
        String route = target.route;
        if (route == null) {
            return Answer.error(
                    404,
                    "There is no such path. This server has "
                            + models.all().stream()
                                    .map(model -> "/v1/models/" + model.name())
                                    .collect(Collectors.joining(" and "))
                            + ".");
        }
        boolean posted = POSTED.contains(route);
        if (!method.equals(posted ? "POST" : "GET") && (posted || !method.equals("HEAD"))) {
            return Answer.error(405, "This path takes " + (posted ? "POST." : "GET."));
        }
        ObjectNode reply = Answer.JSON.createObjectNode();
        switch (route) {
            case "live" -> reply.put("status", "alive").put("live", true);
            case "list" -> models.all().stream().map(NamedModel::name).forEach(reply.putArray("models")::add);
            case "server" -> reply.put("name", "flink-ps").put("version", "2").putArray("extensions");
            case "metrics" -> {
                return metrics.page();
            }
            default -> {
                return target.model == null ? readinessOfAll() : answerBy(target.model, route, target.version, body);
            }
        }
        return Answer.of(200, reply, "");
    }

    private Answer readinessOfAll() {
        List<Answer> answers = models.all().stream()
                .map(model -> answerBy(model, "ready", null, new byte[0]))
                .toList();
        return answers.stream()
                .filter(answer -> answer.status() != 200)
                .findFirst()
                .orElse(answers.get(0));
    }

    private Answer answerBy(NamedModel model, String route, @Nullable String wanted, byte[] body) {
        ObjectNode reply = Answer.JSON.createObjectNode();
        ModelState state;
        try {
            state = POSTED.contains(route) ? model.ready() : models.ready(model);
        } catch (NotReady e) {
            return Answer.of(
                    503, reply.put("name", model.name()).put("ready", false).put("error", e.getMessage()), "");
        }
        if (wanted != null && !wanted.equals(state.version())) {
            return notServed(wanted, state.version());
        }
        switch (route) {
            case "metadata" -> versionOf(state).describeSignature(reply);
            case "tensors" -> versionOf(state).describeTensors(reply);
            case "status", "ready", "model_ready" -> {
                reply.put("name", model.name()).put("ready", true).put("model_version", state.version());
                if (route.equals("status")) {
                    versionOf(state).describe(reply);
                }
            }
            default -> {
                Answer answer = work(model, state, route, wanted != null, body);
                // A large index follows a new version after a moment.
                return wanted == null
                                || answer.status() != 200
                                || answer.version().equals(wanted)
                                || answer.version().isEmpty()
                        ? answer
                        : notServed(wanted, answer.version());
            }
        }
        return Answer.of(200, reply, state.version());
    }

    private static Answer notServed(String wanted, String current) {
        return Answer.error(
                404, "Version " + wanted + " is not being served. The server holds only version " + current + ".");
    }

    private Answer work(NamedModel model, ModelState state, String route, boolean isPinned, byte[] body) {
        try (Budget.Account account = budget.open(body.length)) {
            AnswerBytes bytes = new AnswerBytes(account);
            // It is closed only once it is whole, since closing writes the rest.
            JsonGenerator reply = Answer.JSON.createGenerator(bytes);
            reply.writeStartObject();
            ModelRequest request = new ModelRequest(server, model, state, isPinned, account, reply);
            String version =
                    switch (route) {
                        case "recommend" -> request.recommend(body);
                        case "infer" -> request.infer(body);
                        default -> request.predict(body, route.equals("explain"));
                    };
            reply.writeEndObject();
            reply.close();
            return new Answer(200, "application/json", bytes.toByteArray(), version);
        } catch (BadInputException e) {
            return Answer.error(400, String.valueOf(e.getMessage()));
        } catch (NotReady e) {
            return Answer.error(503, String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
