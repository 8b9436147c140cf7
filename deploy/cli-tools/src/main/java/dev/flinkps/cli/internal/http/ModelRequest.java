package dev.flinkps.cli.internal.http;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.flinkps.cli.internal.served.ModelState;
import dev.flinkps.cli.internal.served.NamedModel;
import dev.flinkps.cli.internal.served.Pick;
import dev.flinkps.cli.internal.served.Recommendation;
import dev.flinkps.cli.internal.served.ServedModels;
import dev.flinkps.cli.internal.served.Wishes;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/** One request that a model has to work for. Each model answers all of its instances in one version. */
final class ModelRequest {
    /** From so many retrieved items on, a request takes its turn. */
    private static final int FEW_CANDIDATES = 500;

    /** What all requests to a server share. */
    record Server(
            ServedModels models,
            int mostInstances,
            ServerMetrics metrics,
            Function<ModelState, ServedVersion> versions) {}

    private final Server server;
    private final NamedModel asked;
    private final ServedVersion version;
    private final Budget.Account account;
    private final JsonGenerator reply;

    /** Whether the path names a version, so that no challenger may answer. */
    private final boolean isPinned;

    ModelRequest(
            Server server,
            NamedModel asked,
            ModelState state,
            boolean isPinned,
            Budget.Account account,
            JsonGenerator reply) {
        this.server = server;
        this.asked = asked;
        this.isPinned = isPinned;
        this.account = account;
        this.reply = reply;
        version = server.versions.apply(state);
    }

    /** Each of these writes the answer's fields, and returns the version that has answered, or nothing if several have. */
    String predict(byte[] body, boolean explains) throws IOException {
        Instances instances = Instances.of(body, version.columns, server.mostInstances, account, false);
        List<ServedVersion> models = modelsFor(instances);
        if (explains) {
            Scores.requireRoomToExplain(instances, models, account);
        }
        Scores scores = new Scores(instances, version, models, account, server.metrics);
        scores.writePredictions(reply);
        if (explains) {
            scores.writeExplanations(reply);
        }
        return sign(authorsOf(models), Author.of(version.state), isChallenged(asked));
    }

    String infer(byte[] body) throws IOException {
        Tensors tensors = JsonValue.parsing(body, Tensors::of);
        Instances instances = Instances.of(
                tensors.asInstances(version.columns, server.mostInstances),
                version.columns,
                server.mostInstances,
                account,
                false);
        List<ServedVersion> models = modelsFor(instances);
        tensors.writeOutputs(
                version.outputs,
                new Scores(instances, version, models, account, server.metrics),
                instances.size(),
                reply);
        if (tensors.id() != null) {
            reply.writeStringField("id", tensors.id());
        }
        if (Author.ofAll(authorsOf(models), Author.of(version.state)).isEmpty()) {
            // The protocol asks for it in every answer.
            reply.writeStringField("model_name", asked.name());
        }
        return sign(authorsOf(models), Author.of(version.state), false);
    }

    String recommend(byte[] body) throws IOException {
        Instances instances = Instances.of(body, version.columns, server.mostInstances, account, true);
        RecommendOptions options = requireNonNull(instances.options());
        Wishes wishes = options.wishes();
        AnswerBytes.requireRoom(
                account, (long) instances.size() * wishes.top(), "items", "Send fewer users, or a lower \"top\".");
        Recommendation lists = new Recommendation(
                server.models,
                asked,
                isPinned,
                wishes,
                instances.context(),
                (state, example) -> server.versions.apply(state).counted(example, account));
        List<Author> authors = new ArrayList<>();
        reply.writeArrayFieldStart(instances.answerKey());
        for (int at = 0; at < instances.size(); at++) {
            // A filter that few items pass takes a look at all of them.
            if (at > 0 || options.hasFilter() || wishes.candidates() > FEW_CANDIDATES) {
                account.takeTurn();
            }
            Recommendation.Result result = instances.read(at, lists::forUser);
            write(result.picks(), options.explores());
            authors.add(new Author(result.model(), result.version(), result.ranker()));
        }
        reply.writeEndArray();
        boolean isChallenged = isChallenged(asked)
                || wishes.ranker()
                        .flatMap(server.models::named)
                        .flatMap(server.models::challengerOf)
                        .isPresent();
        return sign(authors, new Author(asked.name(), lists.version(), Optional.empty()), isChallenged);
    }

    private void write(List<Pick> picks, boolean withProbabilities) throws IOException {
        reply.writeStartArray();
        for (Pick pick : picks) {
            reply.writeStartObject();
            reply.writeStringField("item", pick.item());
            reply.writeNumberField("score", pick.score());
            if (withProbabilities) {
                reply.writeNumberField("probability", pick.probability());
            }
            reply.writeEndObject();
        }
        reply.writeEndArray();
    }

    private boolean isChallenged(NamedModel model) {
        return !isPinned && server.models.challengerOf(model).isPresent();
    }

    private List<ServedVersion> modelsFor(Instances instances) {
        if (!isChallenged(asked)) {
            return Collections.nCopies(instances.size(), version);
        }
        ServedVersion challenger = server.versions.apply(
                server.models.challengerOf(asked).orElseThrow().ready());
        RecordScorer scorer = version.state.scorer();
        RowCells context = instances.context() == null ? RowCells.NONE : scorer.cellsOf(instances.context());
        return IntStream.range(0, instances.size())
                .mapToObj(at -> instances.read(
                                at,
                                record -> server.models.isChallenged(asked, List.of(context, cellsOf(record, scorer))))
                        ? challenger
                        : version)
                .toList();
    }

    private static RowCells cellsOf(String record, RecordScorer scorer) {
        Require.that(
                record.stripLeading().startsWith("{"),
                "While a challenger gets some users, a record must name its columns.");
        return scorer.cellsOf(record);
    }

    private static List<Author> authorsOf(List<ServedVersion> models) {
        Map<ServedVersion, Author> authors = new HashMap<>();
        return models.stream()
                .map(model -> authors.computeIfAbsent(model, unused -> Author.of(model.state)))
                .toList();
    }

    private String sign(List<Author> byInstance, Author ofNone, boolean namesEach) throws IOException {
        Optional<Author> ofAll = Author.ofAll(byInstance, ofNone);
        if (ofAll.isPresent()) {
            ofAll.get().write(reply);
        }
        if (namesEach || ofAll.isEmpty()) {
            Author.writeEach(byInstance, reply);
        }
        return ofAll.map(Author::version).orElse("");
    }
}
