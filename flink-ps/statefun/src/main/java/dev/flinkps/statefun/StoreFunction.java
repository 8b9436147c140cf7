package dev.flinkps.statefun;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.check.Check;
import dev.flinkps.table.Keys;
import dev.flinkps.table.ParameterTable;

/** Push and pull. */
final class StoreFunction extends GatheringFunction {
    StoreFunction(Settings settings) {
        super(settings);
    }

    private static long[] keysOf(JsonNode request, ParameterTable table) {
        Check.that(request.path("keys").isArray(), "A request needs keys: an array of 64-bit integers or names.");
        long[] keys = new long[request.path("keys").size()];
        for (int i = 0; i < keys.length; i++) {
            JsonNode key = request.path("keys").get(i);
            Check.that(
                    key.isTextual() || (key.isIntegralNumber() && key.canConvertToLong()),
                    "Key number " + (i + 1) + " is neither a 64-bit integer nor a name.");
            keys[i] = key.isTextual() ? Keys.of(key.asText()) : key.asLong();
            table.checkKey(keys[i]);
        }
        return keys;
    }

    @Override
    Query plan(JsonNode request) {
        boolean push = request.path("op").asText().equals("push");
        Check.that(push || request.path("op").asText().equals("pull"), "The op must be \"push\" or \"pull\".");
        ParameterTable table = settings.table(request.path("table").asText());
        long[] keys = keysOf(request, table);
        long count = (long) keys.length * table.width();
        JsonNode round = request.path("round");
        Check.that(
                round.isMissingNode() || (round.isIntegralNumber() && round.canConvertToLong() && round.asLong() >= 0),
                "The round must be a whole number from 0.");
        JsonNode values = request.path("values");
        Check.that(
                !push || (values.isArray() && values.size() == count),
                "This push needs an array of " + count + " values.");
        TableRows rows = new TableRows();
        for (int i = 0; i < keys.length; i++) {
            rows.put(
                    table.name(),
                    keys[i],
                    push
                            ? merged(table, keys[i], rows.get(table.name(), keys[i]), values, i * table.width())
                            : TableRows.NO_VALUES);
        }
        return new Query(
                Wire.STORE_SHARD,
                rows,
                push ? 0 : (int) Math.min(Integer.MAX_VALUE, count),
                out -> out.flag(push).number(round.asLong()));
    }

    private static float[] merged(ParameterTable table, long key, float[] earlier, JsonNode values, int from) {
        float[] row = new float[table.width()];
        for (int c = 0; c < row.length; c++) {
            float value = values.get(from + c).isNumber() ? values.get(from + c).floatValue() : Float.NaN;
            row[c] = earlier.length == 0 ? value : table.update().merge().apply(earlier[c], value);
            if (!Float.isFinite(row[c])) {
                throw new BadInputException(
                        "The push to table " + table.name() + ", key " + key + " is not a finite number.");
            }
        }
        return row;
    }

    @Override
    ObjectNode result(JsonNode request, long version, TableRows rows) {
        ObjectNode json = Wire.JSON.createObjectNode();
        if (request.path("op").asText().equals("push")) {
            return json.put("applied", true);
        }
        ParameterTable table = settings.table(request.path("table").asText());
        ArrayNode values = json.putArray("values");
        for (long key : keysOf(request, table)) {
            for (float value : rows.get(table.name(), key)) {
                values.add(value);
            }
        }
        return json;
    }
}
