package dev.flinkps.statefun;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.publish.Scorer;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** Gathers the rows that the scorer reads, and scores only if all are of one version. */
final class PredictFunction extends GatheringFunction {
    private static final int MAX_PREDICTION_CHARS = 200_000;

    private record Known(String hash, Scorer<String, ?> scorer) {}

    /** The scorer of the version that was last served. It is a guess, which the answers confirm or correct. */
    private volatile @Nullable Known last;

    PredictFunction(Settings settings) {
        super(settings);
    }

    @Override
    Query plan(JsonNode request) {
        if (!request.path("record").isTextual() && !request.path("record").isObject()) {
            throw new BadInputException("A request needs a record: a line of the model's input format.");
        }
        Known guess = last;
        try {
            return guess == null ? askingForProperties() : query(request, guess.scorer, new TableRows());
        } catch (BadInputException e) {
            // The record may suit the version that is served by now.
            return askingForProperties();
        }
    }

    private static TableRows propertyRows() {
        TableRows keys = new TableRows();
        keys.put(VersionProperties.HASH, 0, TableRows.NO_VALUES);
        keys.put(VersionProperties.TEXT, 0, TableRows.NO_VALUES);
        return keys;
    }

    private static Query askingForProperties() {
        return reading(propertyRows(), 0);
    }

    private static Query reading(TableRows keys, int values) {
        return new Query(Wire.VERSION_SHARD, keys, values, out -> out.number(VersionShard.READ));
    }

    private static Query query(JsonNode request, Scorer<String, ?> scorer, TableRows keys) {
        keys.put(VersionProperties.HASH, 0, TableRows.NO_VALUES);
        LongAdder values = new LongAdder();
        scorer.score(recordOf(request), (table, key, column) -> {
            keys.put(table, key, TableRows.NO_VALUES);
            values.increment();
            return 0;
        });
        return reading(keys, values.intValue());
    }

    /** Empty if the rows lack the text of properties that this process has not seen. */
    private Optional<Scorer<String, ?>> scorerOf(TableRows rows) {
        Known known = last;
        String hash = VersionProperties.hashIn(rows);
        if (known == null || !known.hash.equals(hash)) {
            if (!rows.has(VersionProperties.TEXT, 0)) {
                return Optional.empty();
            }
            known = new Known(hash, settings.scorers().apply(VersionProperties.in(rows)));
            last = known;
        }
        return Optional.of(known.scorer);
    }

    @Override
    Optional<Query> followUp(JsonNode request, long version, TableRows rows) {
        if (version == 0) {
            return Optional.empty();
        }
        Optional<Scorer<String, ?>> scorer = scorerOf(rows);
        if (scorer.isEmpty()) {
            return Optional.of(askingForProperties());
        }
        LongAdder lacking = new LongAdder();
        query(request, scorer.get(), new TableRows())
                .rows()
                .forEach((table, key, none) -> lacking.add(rows.has(table, key) ? 0 : 1));
        // Another process may get the answers, and then needs the properties, too.
        return lacking.sum() == 0 ? Optional.empty() : Optional.of(query(request, scorer.get(), propertyRows()));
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
        Scorer<String, ?> scorer =
                scorerOf(rows).orElseThrow(() -> new BadInputException("The version has just changed. Ask again."));
        JsonNode prediction = Wire.JSON.valueToTree(scorer.score(recordOf(request), (table, key, column) -> {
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
