package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.cli.internal.served.Wishes;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.retrieve.ItemFilter;
import dev.flinkps.ml.internal.table.RowCells;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/** Reads the keys that only a request for recommendations has. */
final class RecommendOptions {
    static final List<String> KEYS =
            List.of("top", "filter", "exclude", "rank", "heads", "candidates", "explore", "seed");

    private static final int USUAL_TOP = 10;
    private static final int HIGHEST_TOP = 1000;
    private static final int USUAL_CANDIDATES = 200;
    private static final int MOST_CANDIDATES = 2000;
    private static final int MOST_EXCLUDED = 10_000;

    /** A value is read as a tree, which takes many times its text. */
    private static final int MOST_CHARS = 1 << 20;

    private static final ObjectReader TREES =
            Answer.JSON.reader().with(DeserializationFeature.FAIL_ON_READING_DUP_TREE_KEY);

    private final ObjectNode given = Answer.JSON.createObjectNode();

    void add(String key, String value) throws IOException {
        Require.that(
                value.length() <= MOST_CHARS,
                "\"" + key + "\" is longer than the limit of " + MOST_CHARS + " characters.");
        Require.that(given.replace(key, TREES.readTree(value)) == null, "The request has \"" + key + "\" twice.");
    }

    boolean hasFilter() {
        return given.hasNonNull("filter");
    }

    Wishes wishes() {
        int top = whole("top", USUAL_TOP, 1, HIGHEST_TOP);
        JsonNode explore = given.path("explore");
        Require.that(
                !given.hasNonNull("explore")
                        || (explore.isNumber() && explore.asDouble() >= 0 && explore.asDouble() <= 1),
                "\"explore\" must be a share from 0 to 1.");
        Require.that(
                !given.hasNonNull("rank") || given.get("rank").isTextual(), "\"rank\" must be the name of a model.");
        Require.that(!given.hasNonNull("heads") || given.hasNonNull("rank"), "\"heads\" needs \"rank\".");
        Require.that(
                !given.hasNonNull("seed")
                        || (given.get("seed").isIntegralNumber()
                                && given.get("seed").canConvertToLong()),
                "\"seed\" must be a whole number of 64 bits.");
        boolean chooses = given.hasNonNull("rank") || explores();
        Require.that(chooses || !given.hasNonNull("candidates"), "\"candidates\" needs \"rank\" or \"explore\".");
        return new Wishes(
                top,
                (columns, known) -> hasFilter() ? new ItemFilter(given.get("filter"), columns, known) : any -> true,
                excluded(),
                chooses ? whole("candidates", Math.max(top, USUAL_CANDIDATES), top, MOST_CANDIDATES) : top,
                Optional.ofNullable(given.path("rank").textValue()),
                heads(),
                explore.asDouble(),
                given.hasNonNull("seed") ? OptionalLong.of(given.get("seed").asLong()) : OptionalLong.empty());
    }

    boolean explores() {
        return given.hasNonNull("explore");
    }

    private int whole(String key, int usual, int least, int most) {
        JsonNode value = given.path(key);
        Require.that(
                value.isMissingNode() || (value.isInt() && value.asInt() >= least && value.asInt() <= most),
                "\"" + key + "\" must be a whole number from " + least + " to " + most + ".");
        return value.asInt(usual);
    }

    private List<String> excluded() {
        JsonNode list = given.path("exclude");
        Require.that(
                !given.hasNonNull("exclude")
                        || (list.isArray()
                                && list.size() <= MOST_EXCLUDED
                                && list.valueStream().allMatch(id -> id.isTextual() || id.isNumber())),
                "\"exclude\" must be a list of up to " + MOST_EXCLUDED + " items' ids.");
        return list.valueStream().map(id -> RowCells.spelled(id.asText())).toList();
    }

    private Map<String, Double> heads() {
        JsonNode heads = given.path("heads");
        if (heads.isTextual()) {
            return Map.of(heads.asText(), 1.0);
        }
        Require.that(
                !given.hasNonNull("heads")
                        || (heads.isObject()
                                && !heads.isEmpty()
                                && heads.valueStream().allMatch(JsonNode::isNumber)),
                "\"heads\" must be a head's name, or an object with a weight for each head.");
        return heads.propertyStream()
                .collect(Collectors.toMap(
                        Map.Entry::getKey, head -> head.getValue().asDouble()));
    }
}
