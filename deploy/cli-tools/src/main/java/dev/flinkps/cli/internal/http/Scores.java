package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.flinkps.cli.internal.served.NotReady;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Explanation;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The predictions for one request's instances. Each is by the model that was asked, or by its challenger. */
final class Scores {
    /** What a feature's name and its contribution take while it is explained. */
    private static final int BYTES_PER_NAME = 160;

    private final Instances instances;
    private final Budget.Account account;
    private final ServerMetrics metrics;

    /** By instance. */
    private final List<ServedVersion> models;

    private final List<ServedVersion.Output> outputs;

    /** By head and instance. */
    private final float[][] scores;

    Scores(
            Instances instances,
            ServedVersion asked,
            List<ServedVersion> models,
            Budget.Account account,
            ServerMetrics metrics) {
        this.instances = instances;
        this.models = models;
        this.account = account;
        this.metrics = metrics;
        outputs = asked.outputs;
        scores = new float[outputs.size()][instances.size()];
        for (ServedVersion model : models.stream().distinct().toList()) {
            if (!model.outputs.stream()
                    .map(Scores::signatureOf)
                    .toList()
                    .equals(outputs.stream().map(Scores::signatureOf).toList())) {
                throw new NotReady("Model " + model.state.name() + " has other outputs than " + asked.state.name()
                        + ", and so cannot challenge it.");
            }
            score(
                    model,
                    IntStream.range(0, models.size())
                            .filter(at -> models.get(at).equals(model))
                            .toArray());
        }
    }

    private static String signatureOf(ServedVersion.Output output) {
        return output.name() + output.type(" text", " whole", " fraction");
    }

    private static RecordScorer scorerOf(ServedVersion model, Instances instances) {
        try {
            return instances.context() == null
                    ? model.state.scorer()
                    : model.state.scorer().withContext(instances.context());
        } catch (BadInputException e) {
            throw new BadInputException("The context: " + e.getMessage(), e);
        }
    }

    /** It scores a few instances at a time, so that the features of a whole request are never in memory. */
    private void score(ServedVersion model, int[] places) {
        RecordScorer scorer = scorerOf(model, instances);
        List<SparseExample> examples = new ArrayList<>();
        long rowBytes = 0;
        for (int next = 0; next < places.length; next++) {
            SparseExample example =
                    instances.read(places[next], record -> model.counted(scorer.exampleOf(record), account));
            examples.add(example);
            rowBytes += model.bytesPerFeature * example.size();
            if (account.isFull(rowBytes) || next + 1 == places.length) {
                float[][] part = scorer.predictor().scoreHeads(examples, scorer.values());
                for (int head = 0; head < scores.length; head++) {
                    for (int at = 0; at < examples.size(); at++) {
                        int place = places[next + 1 - examples.size() + at];
                        scores[head][place] = part[head][at];
                        if (!Float.isFinite(part[head][at])) {
                            throw new BadInputException(
                                    "Instance " + place + ": Its values are so large that its score is not finite.");
                        }
                    }
                }
                metrics.onScored(model.state, examples);
                examples.clear();
                rowBytes = 0;
            }
        }
    }

    private void write(int head, int place, JsonGenerator reply) throws IOException {
        models.get(place).outputs.get(head).write(scores[head][place], reply);
    }

    /** A list of one head's predictions. */
    void writeAll(int head, JsonGenerator reply) throws IOException {
        reply.writeStartArray();
        for (int at = 0; at < instances.size(); at++) {
            write(head, at, reply);
        }
        reply.writeEndArray();
    }

    /** Several heads answer as TensorFlow Serving's named outputs do: with an object for each instance, or by column with a list for each head. */
    void writePredictions(JsonGenerator reply) throws IOException {
        reply.writeFieldName(instances.answerKey());
        if (outputs.size() == 1) {
            writeAll(0, reply);
        } else if (instances.byColumn()) {
            reply.writeStartObject();
            for (int head = 0; head < scores.length; head++) {
                reply.writeFieldName(outputs.get(head).name());
                writeAll(head, reply);
            }
            reply.writeEndObject();
        } else {
            reply.writeStartArray();
            for (int at = 0; at < instances.size(); at++) {
                reply.writeStartObject();
                for (int head = 0; head < scores.length; head++) {
                    reply.writeFieldName(outputs.get(head).name());
                    write(head, at, reply);
                }
                reply.writeEndObject();
            }
            reply.writeEndArray();
        }
    }

    /** Counts the features, so that a request to explain too many is refused at once. */
    static void requireRoomToExplain(Instances instances, List<ServedVersion> models, Budget.Account account) {
        Map<ServedVersion, RecordScorer> scorers = new HashMap<>();
        long features = 0;
        for (int at = 0; at < instances.size(); at++) {
            ServedVersion model = models.get(at);
            RecordScorer scorer = scorers.computeIfAbsent(model, unused -> scorerOf(model, instances));
            features += instances.read(at, record -> {
                int own = scorer.exampleOf(record).size();
                account.addInstance(own, (model.bytesPerFeature + BYTES_PER_NAME) * own);
                return own * model.outputs.size();
            });
            AnswerBytes.requireRoom(account, features, "contributions or more", "Send fewer instances.");
        }
    }

    void writeExplanations(JsonGenerator reply) throws IOException {
        Map<ServedVersion, RecordScorer> scorers = new HashMap<>();
        reply.writeArrayFieldStart("explanations");
        for (int at = 0; at < instances.size(); at++) {
            // Even a small record's names may be long, where a cross repeats its values.
            account.takeTurn();
            RecordScorer scorer = scorers.computeIfAbsent(models.get(at), model -> scorerOf(model, instances));
            if (outputs.size() == 1) {
                write(instances.read(at, scorer::explain), reply);
            } else {
                reply.writeStartObject();
                for (ServedVersion.Output output : outputs) {
                    reply.writeFieldName(output.name());
                    write(instances.read(at, scorer.head(output.name())::explain), reply);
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
}
