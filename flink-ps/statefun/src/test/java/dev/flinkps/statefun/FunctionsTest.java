package dev.flinkps.statefun;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.internal.publish.ChunkWriter;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.VersionId;
import dev.flinkps.metric.Progress;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Schedule;
import dev.flinkps.update.Updates;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.statefun.sdk.egress.generated.KafkaProducerRecord;
import org.apache.flink.statefun.sdk.java.Address;
import org.apache.flink.statefun.sdk.java.StatefulFunctionSpec;
import org.apache.flink.statefun.sdk.java.TypeName;
import org.apache.flink.statefun.sdk.java.ValueSpec;
import org.apache.flink.statefun.sdk.java.message.Message;
import org.apache.flink.statefun.sdk.java.message.MessageBuilder;
import org.apache.flink.statefun.sdk.java.testing.SideEffects;
import org.apache.flink.statefun.sdk.java.testing.TestContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The functions under a runtime that delivers in any order which keeps that of each pair of functions. */
class FunctionsTest {
    private static final ParameterTable TABLE =
            ParameterTable.fixed("w", 100, 2).updatedBy(Updates.adagrad(Schedule.constant(1), 0));

    private record Route(Address from, Address to) {}

    private final Map<TypeName, StatefulFunctionSpec> functions = new HashMap<>(server());

    /** A version's property may say how far apart the rows are that are read. */
    private static Map<TypeName, StatefulFunctionSpec> server() {
        return ParameterFunctions.of(TABLE)
                .withShards(4)
                .withScorers(properties -> (record, model) -> LongStream.range(0, 20)
                        .mapToObj(
                                key -> model.value("w", key * Long.parseLong(properties.getOrDefault("step", "1")), 0))
                        .distinct()
                        .toList())
                .functions()
                .functionSpecs();
    }

    private final Map<Route, ArrayDeque<Message>> queues = new LinkedHashMap<>();
    private final Map<Address, byte[]> states = new HashMap<>();
    private final List<JsonNode> replies = new ArrayList<>();

    private void post(Address from, Message message) {
        queues.computeIfAbsent(new Route(from, message.targetAddress()), unused -> new ArrayDeque<>())
                .add(message);
    }

    private void send(TypeName function, String id, byte[] bytes) {
        post(
                null,
                MessageBuilder.forAddress(function, id)
                        .withCustomType(ParameterFunctions.REQUEST, bytes)
                        .build());
    }

    @SuppressWarnings("unchecked")
    private boolean step(Random random) throws Throwable {
        queues.values().removeIf(ArrayDeque::isEmpty);
        if (queues.isEmpty()) {
            return false;
        }
        Route route = List.copyOf(queues.keySet()).get(random.nextInt(queues.size()));
        StatefulFunctionSpec spec = functions.get(route.to.type());
        ValueSpec<byte[]> state = (ValueSpec<byte[]>) spec.knownValues().get("state");
        TestContext context = route.from == null
                ? TestContext.forTarget(route.to)
                : TestContext.forTargetWithCaller(route.to, route.from);
        Optional.ofNullable(states.get(route.to))
                .ifPresent(bytes -> context.storage().set(state, bytes));
        spec.supplier().get().apply(context, queues.get(route).remove()).get();
        states.compute(route.to, (address, old) -> context.storage().get(state).orElse(null));
        context.getSentMessages().forEach(sent -> post(route.to, sent.message()));
        context.getSentDelayedMessages().forEach(sent -> post(route.to, sent.message()));
        for (SideEffects.EgressSideEffect sent : context.getSentEgressMessages()) {
            replies.add(Wire.JSON.readTree(KafkaProducerRecord.parseFrom(
                            sent.message().egressMessageValueBytes().toByteArray())
                    .getValueBytes()
                    .toByteArray()));
        }
        return true;
    }

    private void drain(Random random) throws Throwable {
        boolean more = true;
        while (more) {
            more = step(random);
        }
    }

    private JsonNode ask(TypeName function, String json) throws Throwable {
        replies.clear();
        send(function, "a", json.replace('\'', '"').getBytes(UTF_8));
        drain(new Random(1));
        assertThat(replies).hasSize(1);
        return replies.get(0);
    }

    /** In version n, each of the rows holds n. */
    private static List<byte[]> version(long number, boolean heldBack) {
        return version(number, heldBack, Map.of());
    }

    private static List<byte[]> version(long number, boolean heldBack, Map<String, String> properties) {
        List<byte[]> records = new ArrayList<>();
        ChunkWriter writer = new ChunkWriter(new VersionId(7, number), 0, chunk -> records.add(chunk.bytes()));
        LongStream.range(0, 20).forEach(key -> writer.rows("w", 1).visit(key, new float[] {(float) number}));
        writer.finish();
        records.add(Commit.of(new VersionId(7, number), number - 1, heldBack, Progress.NONE, writer)
                .withRun("", properties)
                .encode());
        return records;
    }

    @Test
    void aPushIsMergedAndAppliedByTheUpdateFunction() throws Throwable {
        assertThat(ask(
                        ParameterFunctions.STORE,
                        "{'id':5,'op':'push','table':'w','keys':[7,9,7],'values':[3,0,2,-2,1,0]}"))
                .hasToString("{\"applied\":true,\"id\":5}");
        assertThat(ask(ParameterFunctions.STORE, "{'op':'pull','table':'w','keys':[9,7,8]}"))
                .hasToString("{\"values\":[-1.0,1.0,-1.0,0.0,0.0,0.0]}");
        assertThat(states.keySet()).noneMatch(address -> address.type().equals(ParameterFunctions.STORE));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'op':|not valid JSON",
                "[]|is a JSON object",
                "{'op':'drop'}|must be",
                "{'op':'pull','table':'x'}|no table",
                "{'op':'pull','table':'w','keys':[100]}|rows are 0 to 99",
                "{'op':'pull','table':'w','keys':[1e99]}|neither a 64-bit integer",
                "{'op':'push','table':'w','keys':[1],'values':[1]}|array of 2 values",
                "{'op':'push','table':'w','keys':[1],'values':[1,'x']}|not a finite number",
                "{'op':'push','table':'w','keys':[1],'values':[1,3e38]}|is not finite"
            })
    void aBadRequestGetsAnErrorAndChangesNothing(String request, String error) throws Throwable {
        assertThat(ask(ParameterFunctions.STORE, request).path("error").asText())
                .contains(error);
        assertThat(states).isEmpty();
    }

    @Test
    void oversizedRequestsGetAnError() throws Throwable {
        assertThat(ask(ParameterFunctions.STORE, " ".repeat(2 << 20))
                        .path("error")
                        .asText())
                .contains("1 MiB");
        assertThat(ask(ParameterFunctions.STORE, "{'op':'pull','table':'w','keys':[" + "1,".repeat(10_000) + "1]}")
                        .path("error")
                        .asText())
                .contains("20000 values");
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5})
    void noPredictionMixesTwoVersions(long seed) throws Throwable {
        Random random = new Random(seed);
        version(1, false).forEach(record -> send(Wire.VERSIONS, "versions", record));
        drain(random);
        for (long number = 2; number <= 30; number++) {
            version(number, number % 5 == 0).forEach(record -> send(Wire.VERSIONS, "versions", record));
            send(ParameterFunctions.PREDICT, "p" + number % 3, "{\"record\":\"\"}".getBytes(UTF_8));
            for (int steps = random.nextInt(40); steps > 0; steps--) {
                step(random);
            }
        }
        drain(random);
        assertThat(replies).hasSize(29).allSatisfy(reply -> {
            assertThat(reply.get("prediction")).hasToString("[" + reply.get("version") + ".0]");
            assertThat(reply.get("version").asInt() % 5).as("is not held back").isPositive();
        });
    }

    @Test
    void theScorerFollowsTheServedVersionsPropertiesAlsoInANewProcess() throws Throwable {
        for (int number = 1; number <= 2; number++) {
            version(number, false, Map.of("step", String.valueOf(number)))
                    .forEach(record -> send(Wire.VERSIONS, "versions", record));
            drain(new Random(1));
            assertThat(ask(ParameterFunctions.PREDICT, "{'record':''}").get("prediction"))
                    .hasToString(number == 1 ? "[1.0]" : "[2.0,0.0]");
        }
        functions.putAll(server());
        assertThat(ask(ParameterFunctions.PREDICT, "{'record':''}").get("prediction"))
                .hasToString("[2.0,0.0]");
    }

    @Test
    void aDamagedVersionLeavesTheOldOneServing() throws Throwable {
        assertThat(ask(ParameterFunctions.PREDICT, "{'record':''}")
                        .path("error")
                        .asText())
                .contains("No version");
        List<byte[]> second = version(2, false);
        second.get(0)[60] ^= 1;
        Stream.concat(version(1, false).stream(), second.stream())
                .forEach(record -> send(Wire.VERSIONS, "versions", record));
        drain(new Random(1));
        assertThat(replies.toString()).contains("checksum is wrong", "Version 2 lacks a chunk");
        assertThat(ask(ParameterFunctions.PREDICT, "{'record':''}"))
                .hasToString("{\"version\":1,\"prediction\":[1.0]}");
    }
}
