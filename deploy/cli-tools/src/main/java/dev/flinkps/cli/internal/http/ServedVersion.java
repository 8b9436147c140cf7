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
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.score.RecordScorer;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.table.ParameterTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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

    /** One for each of several heads, or only the scorer. */
    private final List<RecordScorer> heads;

    private final long bytesPerFeature;
    private final List<RecordFormat.Field> fields;

    private @Nullable Recommender recommender;

    /** Those from events, if the model has any. */
    final Optional<Features> features;

    ServedVersion(LiveModel.Snapshot snapshot, LiveModel model) {
        this.snapshot = snapshot;
        features = Features.tableOf(Spec.ofModel(snapshot.properties()), snapshot.values())
                .map(model::lookups)
                .map(Features::in);
        scorer = scorerBy(snapshot.properties());
        fields = scorer.format().fields();
        columns = new InputColumns(scorer);
        heads = scorer.predictor().hasSeveralHeads()
                ? scorer.predictor().heads().stream().map(scorer::head).toList()
                : List.of(scorer);
        ofUsers = scorer.predictor().kind().retrieves()
                        && scorer.format().settings().containsKey("feedback")
                ? scorerBy(Interactions.withoutNeedOf(Spec.ofModel(snapshot.properties()), RecordFormat::itemFields)
                        .properties())
                : scorer;
        bytesPerFeature = BYTES_PER_KEY
                + (long) Float.BYTES
                        * scorer.predictor().tables().stream()
                                .filter(table -> table.shape().isEmpty())
                                .mapToInt(ParameterTable::width)
                                .max()
                                .orElseThrow();
    }

    private RecordScorer scorerBy(Map<String, String> properties) {
        RecordScorer plain = RecordScorer.of(properties, snapshot.values());
        return features.map(plain::with).orElse(plain);
    }

    void describe(ObjectNode status) {
        status.put("model", scorer.predictor().model().id());
        if (heads.size() > 1) {
            scorer.predictor().heads().forEach(status.putArray("heads")::add);
        }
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
        ObjectNode outputs = signature.putObject("outputs");
        for (RecordScorer head : heads) {
            String type = !head.classes().isEmpty()
                    ? "DT_STRING"
                    : head.predictor().kind().hasHingeLoss() ? "DT_INT32" : "DT_FLOAT";
            InputColumns.addTensor(outputs, heads.size() > 1 ? nameOf(head) : "predictions", type, 1);
        }
        signature.put("method_name", "tensorflow/serving/predict");
    }

    private static String nameOf(RecordScorer head) {
        return head.predictor().heads().get(0);
    }

    /** Several heads answer as TensorFlow Serving's named outputs do: with an object for each instance, or by column with a list for each head. */
    void predict(Instances instances, Budget.Account account, ServerMetrics metrics, JsonGenerator reply)
            throws IOException {
        float[][] scores = scoresOf(instances, account, metrics);
        reply.writeFieldName(instances.answerKey());
        if (heads.size() == 1) {
            writeAll(scorer, scores[0], reply);
        } else if (instances.byColumn()) {
            reply.writeStartObject();
            for (int head = 0; head < scores.length; head++) {
                reply.writeFieldName(nameOf(heads.get(head)));
                writeAll(heads.get(head), scores[head], reply);
            }
            reply.writeEndObject();
        } else {
            List<String> names = scorer.predictor().heads();
            reply.writeStartArray();
            for (int at = 0; at < instances.size(); at++) {
                reply.writeStartObject();
                for (int head = 0; head < scores.length; head++) {
                    reply.writeFieldName(names.get(head));
                    write(heads.get(head), scores[head], at, reply);
                }
                reply.writeEndObject();
            }
            reply.writeEndArray();
        }
    }

    /** By head. It scores a few instances at a time, so that the features of a whole request are never in memory. */
    private float[][] scoresOf(Instances instances, Budget.Account account, ServerMetrics metrics) {
        float[][] scores = new float[heads.size()][instances.size()];
        List<SparseExample> examples = new ArrayList<>();
        long rowBytes = 0;
        for (int at = 0; at < instances.size(); at++) {
            SparseExample example = instances.read(at, record -> counted(scorer.exampleOf(record), account));
            examples.add(example);
            rowBytes += bytesPerFeature * example.size();
            if (account.isFull(rowBytes) || at + 1 == instances.size()) {
                float[][] part = scorer.predictor().scoreHeads(examples, scorer.values());
                for (int head = 0; head < scores.length; head++) {
                    System.arraycopy(part[head], 0, scores[head], at + 1 - examples.size(), examples.size());
                }
                metrics.onScored(examples, scorer, fields);
                examples.clear();
                rowBytes = 0;
            }
        }
        return scores;
    }

    private SparseExample counted(SparseExample example, Budget.Account account) {
        account.addInstance(example.size(), bytesPerFeature * example.size());
        return example;
    }

    private static void writeAll(RecordScorer head, float[] scores, JsonGenerator reply) throws IOException {
        reply.writeStartArray();
        for (int at = 0; at < scores.length; at++) {
            write(head, scores, at, reply);
        }
        reply.writeEndArray();
    }

    private static void write(RecordScorer head, float[] scores, int at, JsonGenerator reply) throws IOException {
        if (!Float.isFinite(scores[at])) {
            throw new BadInputException("Instance " + at + ": Its values are so large that its score is not finite.");
        } else if (head.predictor().kind().hasManyClasses() && !head.classes().isEmpty()) {
            reply.writeString(head.classes().get((int) scores[at]));
        } else if (head.predictor().kind().hasHingeLoss()) {
            reply.writeNumber((int) scores[at]);
        } else {
            reply.writeNumber(scores[at]);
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
                return own * heads.size();
            });
            AnswerBytes.requireRoom(account, features, "contributions or more", "Send fewer instances.");
        }
        predict(instances, account, metrics, reply);
        reply.writeArrayFieldStart("explanations");
        for (int at = 0; at < instances.size(); at++) {
            // Even a small record's names may be long, where a cross repeats its values.
            account.takeTurn();
            if (heads.size() == 1) {
                write(instances.read(at, scorer::explain), reply);
            } else {
                reply.writeStartObject();
                for (RecordScorer head : heads) {
                    reply.writeFieldName(nameOf(head));
                    write(instances.read(at, head::explain), reply);
                }
                reply.writeEndObject();
            }
        }
        reply.writeEndArray();
    }

    private static void write(Explanation explanation, JsonGenerator reply) throws IOException {
        reply.writeStartObject();
        reply.writeNumberField("bias", explanation.bias());
        reply.writeObjectFieldStart("contributions");
        for (Map.Entry<String, Double> part : explanation.contributions().entrySet()) {
            reply.writeNumberField(part.getKey(), part.getValue());
        }
        reply.writeEndObject();
        reply.writeEndObject();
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
            features.ifPresent(present -> fresh.expectLatestHistories());
            try {
                Interactions.of(interactions, Spec.ofModel(snapshot.properties()))
                        .with(features)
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
