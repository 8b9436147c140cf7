package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.score.Features;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** KServe's V1 protocol and TensorFlow Serving's for one model, with recommendations, probes and metrics. Each request is answered by one version. */
public final class ModelRoutes implements Routes {
    private static final Set<String> POSTED = Set.of("predict", "explain", "recommend");

    private final LiveModel model;
    private final String name;
    private final int mostInstances;
    private final @Nullable String interactions;
    private final ServerMetrics metrics;
    private final Budget budget = new Budget();
    private final Map<String, String> routes;
    private final Pattern versioned;
    private volatile @Nullable ServedVersion served;

    /** @param interactions the files that name the items to recommend, or null for those of training */
    public ModelRoutes(LiveModel model, String name, int mostInstances, @Nullable String interactions) {
        this.model = model;
        this.name = name;
        this.mostInstances = mostInstances;
        this.interactions = interactions;
        metrics = new ServerMetrics(
                model, () -> current().flatMap(version -> version.features).flatMap(Features::time));
        String own = "/v1/models/" + name;
        routes = Map.of(
                "/",
                "live",
                "/health/live",
                "live",
                "/health/ready",
                "ready",
                "/metrics",
                "metrics",
                "/v1/models",
                "list",
                own,
                "status",
                own + "/metadata",
                "metadata",
                own + ":predict",
                "predict",
                own + ":explain",
                "explain",
                own + ":recommend",
                "recommend");
        versioned = Pattern.compile("(" + Pattern.quote(own) + ")/versions/([^/:]+)(.*)");
        // A model that cannot score fails now.
        var unused = current();
    }

    @SuppressWarnings("ReferenceEquality") // A snapshot stays the same object.
    private Optional<ServedVersion> current() {
        return model.current().map(snapshot -> {
            ServedVersion known = served;
            if (known == null || known.snapshot != snapshot) {
                known = new ServedVersion(snapshot, model);
                served = known;
            }
            return known;
        });
    }

    /** What a path asks for: a route, if there is one, and the version that must answer, if it names one. */
    private record Target(@Nullable String route, @Nullable String version) {}

    private Target targetOf(String path) {
        Matcher parts = versioned.matcher(path);
        return parts.matches()
                ? new Target(routes.get(parts.group(1) + parts.group(3)), parts.group(2))
                : new Target(routes.get(path), null);
    }

    @Override
    public boolean isOpen(String path) {
        String route = routes.get(path);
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
            return Answer.error(404, "There is no such path. This server's model is at /v1/models/" + name + ".");
        }
        boolean posted = POSTED.contains(route);
        if (!method.equals(posted ? "POST" : "GET") && (posted || !method.equals("HEAD"))) {
            return Answer.error(405, "This path takes " + (posted ? "POST." : "GET."));
        }
        ObjectNode reply = Answer.JSON.createObjectNode();
        return switch (route) {
            case "live" -> Answer.of(200, reply.put("status", "alive"), "");
            case "list" -> Answer.of(200, reply.set("models", reply.arrayNode().add(name)), "");
            case "metrics" -> metrics.page();
            default -> answerByModel(route, target.version, body, reply);
        };
    }

    private Answer answerByModel(String route, @Nullable String wanted, byte[] body, ObjectNode reply) {
        ServedVersion version;
        try {
            version = current().orElseThrow(() -> new BadInputException("No version has been published yet."));
            Require.that(
                    version.features.stream()
                            .allMatch(features -> features.time().isPresent()),
                    "The model's features are missing, or have not been published yet.");
        } catch (BadInputException e) {
            return Answer.of(503, reply.put("name", name).put("ready", false).put("error", e.getMessage()), "");
        }
        String current = version.snapshot.version();
        if (wanted != null && !wanted.equals(current)) {
            return Answer.error(
                    404, "Version " + wanted + " is not being served. The server holds only version " + current + ".");
        }
        if (POSTED.contains(route)) {
            return score(route, body, version);
        }
        if (route.equals("metadata")) {
            reply.putObject("model_spec")
                    .put("name", name)
                    .put("signature_name", "")
                    .put("version", current);
            version.describeSignature(reply.putObject("metadata")
                    .putObject("signature_def")
                    .putObject("signature_def")
                    .putObject("serving_default"));
            return Answer.of(200, reply, current);
        }
        if (route.equals("status")) {
            version.describe(reply.put("name", name).put("ready", true));
        }
        return Answer.of(200, reply.put("ready", true).put("model_version", current), current);
    }

    private Answer score(String route, byte[] body, ServedVersion version) {
        try (Budget.Account account = budget.open(body.length)) {
            Instances instances =
                    Instances.of(body, version.columns, mostInstances, account, route.equals("recommend"));
            AnswerBytes bytes = new AnswerBytes(account);
            // It is closed only once it is whole, since closing writes the rest.
            JsonGenerator reply = Answer.JSON.createGenerator(bytes);
            reply.writeStartObject();
            if (route.equals("recommend")) {
                version.recommend(instances, account, interactions, reply);
            } else if (route.equals("explain")) {
                version.explain(instances, account, metrics, reply);
            } else {
                version.predict(instances, account, metrics, reply);
            }
            reply.writeStringField("model_version", version.snapshot.version());
            reply.writeEndObject();
            reply.close();
            return new Answer(200, "application/json", bytes.toByteArray(), version.snapshot.version());
        } catch (BadInputException e) {
            return Answer.error(400, String.valueOf(e.getMessage()));
        } catch (Budget.Overload e) {
            return Answer.error(503, String.valueOf(e.getMessage()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
