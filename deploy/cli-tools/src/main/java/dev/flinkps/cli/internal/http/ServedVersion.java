package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.cli.internal.score.Interactions;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.learn.Explanation;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.learn.Recommender;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Answers with one state of the model. */
final class ServedVersion {
    /** What a feature takes beside its row, and what its name and its contribution take while it is explained. */
    private static final int BYTES_PER_KEY = 48;

    private static final int BYTES_PER_NAME = 160;

    final LiveModel.Snapshot snapshot;
    final InputColumns columns;
    private final RecordScorer scorer;

    /** For records that describe only a user. */
    private final RecordScorer ofUsers;

    private final long bytesPerFeature;
    private final List<RecordFormat.Field> fields;

    private @Nullable Recommender recommender;

    ServedVersion(LiveModel.Snapshot snapshot) {
        this.snapshot = snapshot;
        scorer = RecordScorer.of(snapshot.properties(), snapshot.values());
        fields = scorer.format().fields();
        columns = new InputColumns(scorer);
        ofUsers = scorer.predictor().kind().retrieves()
                        && scorer.format().settings().containsKey("feedback")
                ? RecordScorer.of(
                        Interactions.withoutNeedOf(Spec.ofModel(snapshot.properties()), RecordFormat::itemFields)
                                .properties(),
                        snapshot.values())
                : scorer;
        bytesPerFeature = BYTES_PER_KEY
                + (long) Float.BYTES * scorer.predictor().tables().get(0).width();
    }

    void describe(ObjectNode status) {
        status.put("model", scorer.predictor().kind().id());
        scorer.columns().forEach(status.putArray("columns")::add);
        status.putArray("model_version_status")
                .addObject()
                .put("version", snapshot.version())
                .put("state", "AVAILABLE")
                .putObject("status")
                .put("error_code", "OK")
                .put("error_message", "");
    }

    /** Describes {@code :predict} as TensorFlow Serving describes a signature. */
    void describeSignature(ObjectNode signature) {
        columns.describe(signature.putObject("inputs"));
        String type = !scorer.classes().isEmpty()
                ? "DT_STRING"
                : scorer.predictor().kind().hasHingeLoss() ? "DT_INT32" : "DT_FLOAT";
        InputColumns.addTensor(signature.putObject("outputs"), "predictions", type, 1);
        signature.put("method_name", "tensorflow/serving/predict");
    }

    /** Scores a few instances at a time, so that the features of a whole request are never in memory. */
    void predict(Instances instances, Budget.Account account, ServerMetrics metrics, JsonGenerator reply)
            throws IOException {
        reply.writeArrayFieldStart(instances.answerKey());
        List<SparseExample> examples = new ArrayList<>();
        long rowBytes = 0;
        for (int at = 0; at < instances.size(); at++) {
            SparseExample example = instances.read(at, record -> counted(scorer.exampleOf(record), account));
            examples.add(example);
            rowBytes += bytesPerFeature * example.size();
            if (account.isFull(rowBytes) || at + 1 == instances.size()) {
                writeScores(examples, at + 1 - examples.size(), reply);
                metrics.onScored(examples, scorer, fields);
                examples.clear();
                rowBytes = 0;
            }
        }
        reply.writeEndArray();
    }

    private SparseExample counted(SparseExample example, Budget.Account account) {
        account.addInstance(example.size(), bytesPerFeature * example.size());
        return example;
    }

    private void writeScores(List<SparseExample> examples, int first, JsonGenerator reply) throws IOException {
        float[] scores = scorer.predictor().scoreAll(examples, scorer.values());
        for (int at = 0; at < scores.length; at++) {
            if (!Float.isFinite(scores[at])) {
                throw new BadInputException(
                        "Instance " + (first + at) + ": Its values are so large that its score is not finite.");
            } else if (!scorer.classes().isEmpty()) {
                reply.writeString(scorer.classes().get((int) scores[at]));
            } else if (scorer.predictor().kind().hasHingeLoss()) {
                reply.writeNumber((int) scores[at]);
            } else {
                reply.writeNumber(scores[at]);
            }
        }
    }

    /** Writes the predictions too. It counts the features first, so that a request for too many is refused at once. */
    void explain(Instances instances, Budget.Account account, ServerMetrics metrics, JsonGenerator reply)
            throws IOException {
        long features = 0;
        for (int at = 0; at < instances.size(); at++) {
            features += instances.read(at, record -> {
                int own = scorer.exampleOf(record).size();
                account.addInstance(own, (bytesPerFeature + BYTES_PER_NAME) * own);
                return own;
            });
            AnswerBytes.requireRoom(account, features, "contributions or more", "Send fewer instances.");
        }
        predict(instances, account, metrics, reply);
        reply.writeArrayFieldStart("explanations");
        for (int at = 0; at < instances.size(); at++) {
            // Even a small record's names may be long, where a cross repeats its values.
            account.takeTurn();
            Explanation explanation = instances.read(at, scorer::explain);
            reply.writeStartObject();
            reply.writeNumberField("bias", explanation.bias());
            reply.writeObjectFieldStart("contributions");
            for (Map.Entry<String, Double> part : explanation.contributions().entrySet()) {
                reply.writeNumberField(part.getKey(), part.getValue());
            }
            reply.writeEndObject();
            reply.writeEndObject();
        }
        reply.writeEndArray();
    }

    void recommend(Instances instances, Budget.Account account, @Nullable String interactions, JsonGenerator reply)
            throws IOException {
        Require.that(scorer.predictor().kind().recommends(), "Only mf and two-tower models recommend.");
        AnswerBytes.requireRoom(
                account, (long) instances.size() * instances.top(), "items", "Send fewer users, or a lower \"top\".");
        Recommender loaded = recommender(interactions);
        reply.writeArrayFieldStart(instances.answerKey());
        for (int at = 0; at < instances.size(); at++) {
            // Each user takes a pass over all items.
            account.takeTurn();
            SparseExample user = instances.read(
                    at,
                    record -> counted(
                            record.startsWith("{") && scorer.format().isTable()
                                    ? ofUsers.exampleOf(record)
                                    : userNamed(record),
                            account));
            reply.writeStartArray();
            for (Predictor.Recommendation best : bestOf(loaded, user, instances.top())) {
                reply.writeStartObject();
                reply.writeStringField("item", best.item());
                reply.writeNumberField("score", best.rating());
                reply.writeEndObject();
            }
            reply.writeEndArray();
        }
        reply.writeEndArray();
    }

    /** A recommender is for one thread at a time. */
    private synchronized List<Predictor.Recommendation> bestOf(Recommender loaded, SparseExample user, int top) {
        return loaded.forUser(user, top);
    }

    /** The first call reads the interactions, which name the items. */
    private synchronized Recommender recommender(@Nullable String interactions) {
        if (recommender == null) {
            Recommender fresh = new Recommender(scorer.predictor(), scorer.values(), user -> true);
            try {
                Interactions.of(interactions, Spec.ofModel(snapshot.properties()))
                        .forEach(fresh::add);
            } catch (IOException | BadInputException e) {
                throw new IllegalStateException(
                        "The items cannot be read, so start serve with --data. " + e.getMessage(), e);
            }
            recommender = fresh;
        }
        return recommender;
    }

    private SparseExample userNamed(String id) {
        Require.that(!id.startsWith("{\""), "For mf, an instance is a user's id, as a string.");
        return Interactions.named(scorer.format(), "user", id);
    }
}
