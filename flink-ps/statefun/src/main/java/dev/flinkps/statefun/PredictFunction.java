package dev.flinkps.statefun;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.data.BadInputException;
import java.util.concurrent.atomic.LongAdder;

/** Gathers the rows that the scorer reads, and scores only if all are of one version. */
final class PredictFunction extends GatheringFunction {
    private static final int MAX_PREDICTION_CHARS = 200_000;

    PredictFunction(Settings settings) {
        super(settings);
    }

    @Override
    Query plan(JsonNode request) {
        if (!request.path("record").isTextual() && !request.path("record").isObject()) {
            throw new BadInputException("A request needs a record: a line of the model's input format.");
        }
        TableRows keys = new TableRows();
        LongAdder values = new LongAdder();
        settings.scorer().score(recordOf(request), (table, key, column) -> {
            keys.put(table, key, TableRows.NO_VALUES);
            values.increment();
            return 0;
        });
        return new Query(Wire.VERSION_SHARD, keys, values.intValue(), out -> out.number(VersionShard.READ));
    }

    private static String recordOf(JsonNode request) {
        return request.path("record").isTextual()
                ? request.path("record").asText()
                : request.path("record").toString();
    }

    @Override
    ObjectNode result(JsonNode request, long version, TableRows rows) {
        if (version == 0) {
            throw new BadInputException(
                    "No version is served yet. Any that was refused is reported in the server's log.");
        }
        JsonNode prediction = Wire.JSON.valueToTree(settings.scorer().score(recordOf(request), (table, key, column) -> {
            float[] values = rows.get(table, key);
            return values.length == 0 ? 0 : values[column];
        }));
        if (prediction.toString().length() > MAX_PREDICTION_CHARS) {
            throw new BadInputException(
                    "The prediction is longer than the limit of " + MAX_PREDICTION_CHARS + " characters.");
        }
        return Wire.JSON.createObjectNode().put("version", version).set("prediction", prediction);
    }
}
