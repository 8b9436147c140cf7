package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.cli.internal.score.Interactions;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Explanation;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.Recommender;
import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers with one state of the model. */
final class ServedVersion {
    final LiveModel.Snapshot snapshot;
    private final RecordScorer scorer;
    private final List<RecordFormat.Field> fields;

    private @Nullable Recommender recommender;

    ServedVersion(LiveModel.Snapshot snapshot) {
        this.snapshot = snapshot;
        scorer = RecordScorer.of(snapshot.properties(), snapshot.values());
        fields = scorer.format().fields();
    }

    void describe(ObjectNode status) {
        status.put("model", scorer.predictor().kind().id());
        scorer.columns().forEach(status.putArray("columns")::add);
    }

    ArrayNode predict(Instances instances, ServerMetrics metrics) {
        List<SparseExample> examples = instances.map(scorer::exampleOf);
        ArrayNode predictions = Answer.JSON.createArrayNode();
        for (float score : scorer.predictor().scoreAll(examples, scorer.values())) {
            if (!Float.isFinite(score)) {
                throw new BadInputException(
                        "Instance " + predictions.size() + ": Its values are so large that its score is not finite.");
            } else if (!scorer.classes().isEmpty()) {
                predictions.add(scorer.classes().get((int) score));
            } else if (scorer.predictor().kind() == ModelKind.PA) {
                predictions.add((int) score);
            } else {
                predictions.add(score);
            }
        }
        metrics.onScored(examples, scorer, fields);
        return predictions;
    }

    ArrayNode explain(Instances instances) {
        ArrayNode explanations = Answer.JSON.createArrayNode();
        for (Explanation explanation : instances.map(scorer::explain)) {
            explanation
                    .contributions()
                    .forEach(explanations
                            .addObject()
                            .put("bias", explanation.bias())
                            .putObject("contributions")::put);
        }
        return explanations;
    }

    /** The first call reads the interactions, which name the items. Calls take turns, since each reads all items. */
    synchronized ArrayNode recommend(Instances instances, @Nullable String interactions) {
        Require.that(scorer.predictor().kind().recommends(), "Only mf and two-tower models recommend.");
        List<SparseExample> users = instances.map(record ->
                record.startsWith("{") && scorer.format().isTable() ? scorer.exampleOf(record) : userNamed(record));
        if (recommender == null) {
            Recommender fresh = new Recommender(scorer.predictor(), scorer.values(), user -> true);
            try {
                Interactions.of(interactions, snapshot.properties()).forEach(fresh::add);
            } catch (IOException | BadInputException e) {
                throw new IllegalStateException(
                        "The items cannot be read, so start serve with --data. " + e.getMessage(), e);
            }
            recommender = fresh;
        }
        ArrayNode lists = Answer.JSON.createArrayNode();
        for (SparseExample user : users) {
            ArrayNode list = lists.addArray();
            recommender
                    .forUser(user, instances.top())
                    .forEach(best -> list.addObject().put("item", best.item()).put("score", best.rating()));
        }
        return lists;
    }

    private SparseExample userNamed(String id) {
        Require.that(!id.startsWith("{\""), "For mf, an instance is a user's id, as a string.");
        return Interactions.named(scorer.format(), "user", id);
    }
}
