package dev.flinkps.statefun;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.apache.flink.statefun.sdk.java.Address;
import org.apache.flink.statefun.sdk.java.Context;
import org.apache.flink.statefun.sdk.java.TypeName;
import org.apache.flink.statefun.sdk.java.message.Message;

/** Takes a request in JSON, asks the shards that it concerns, and replies when all have answered. */
abstract class GatheringFunction implements Wire.Handler {
    /** With these, a reply fits a Kafka record, and an id's state fits a call. */
    static final int MAX_VALUES = 20_000;

    private static final int MAX_OPEN_REQUESTS = 1000;
    private static final int MAX_OPEN_BYTES = 8 << 20;
    private static final int BYTES_PER_VALUE = 16;
    private static final int MAX_ID_CHARS = 1024;
    private static final int MAX_TRIES = 200;
    private static final Duration RETRY_AFTER = Duration.ofMillis(50);
    /** The version of the answer with which a request reminds itself to try again. */
    private static final long RETRY = -1;

    /**
     * What to ask of the shards.
     *
     * @param values how many the answers will hold
     */
    record Query(TypeName shardType, TableRows rows, int values, UnaryOperator<WireWriter> header) {}

    /** Throws a {@link BadInputException} for a bad request. */
    abstract Query plan(JsonNode request);

    /** What must be asked anew, where the answers show that the plan does not fit them. */
    Optional<Query> followUp(JsonNode request, long version, TableRows rows) {
        return Optional.empty();
    }

    abstract ObjectNode result(JsonNode request, long version, TableRows rows);

    final Settings settings;

    GatheringFunction(Settings settings) {
        this.settings = settings;
    }

    private static final class Open {
        Optional<Address> caller = Optional.empty();
        byte[] request = {};
        long reserved;
        int missing;
        int tries;
        String error = "";
        Set<Long> versions = new TreeSet<>();
        TableRows rows = new TableRows();

        void write(WireWriter out) {
            out.list(
                    caller.stream().toList(),
                    address -> out.text(address.type().asTypeNameString()).text(address.id()));
            rows.write(out.bytes(request)
                    .number(reserved)
                    .number(missing)
                    .number(tries)
                    .text(error)
                    .list(versions, out::number));
        }

        static Open read(WireReader in) {
            Open open = new Open();
            open.caller = in.list(() -> new Address(TypeName.typeNameFromString(in.text()), in.text())).stream()
                    .findAny();
            open.request = in.bytes();
            open.reserved = in.number();
            open.missing = in.integer();
            open.tries = in.integer();
            open.error = in.text();
            open.versions.addAll(in.list(in::number));
            open.rows = TableRows.read(in);
            return open;
        }
    }

    private static NavigableMap<Long, Open> load(Context context) {
        TreeMap<Long, Open> all = new TreeMap<>();
        Wire.state(context).ifPresent(in -> all.putAll(in.map(in::number, () -> Open.read(in))));
        return all;
    }

    private static void save(Context context, Map<Long, Open> all) {
        WireWriter out = Wire.writer();
        Wire.setState(
                context,
                all.isEmpty()
                        ? null
                        : out.list(all.entrySet(), entry -> entry.getValue().write(out.number(entry.getKey()))));
    }

    @Override
    public void onExternal(Context context, Message message) throws IOException {
        if (message.rawValue().readableBytes() > Wire.MAX_MESSAGE_BYTES) {
            throw new BadInputException("The request is larger than the limit of 1 MiB.");
        }
        Open open = new Open();
        open.caller = context.caller();
        open.request = message.isUtf8String()
                ? message.asUtf8String().getBytes(UTF_8)
                : message.rawValue().toByteArray();
        JsonNode request = parse(open.request);
        try {
            Query plan = plan(request);
            NavigableMap<Long, Open> all = load(context);
            open.reserved = open.request.length + (long) BYTES_PER_VALUE * plan.values;
            if (all.size() >= MAX_OPEN_REQUESTS
                    || all.values().stream().mapToLong(other -> other.reserved).sum() > MAX_OPEN_BYTES) {
                throw new BadInputException(
                        "Too many requests to this id are open. Spread them over more ids, and try again.");
            }
            long number = all.isEmpty() ? 0 : all.lastKey() + 1;
            all.put(number, open);
            ask(context, number, open, plan);
            save(context, all);
        } catch (BadInputException e) {
            reply(context, open, request, Wire.error(e));
        }
    }

    private static JsonNode parse(byte[] bytes) throws IOException {
        try {
            JsonNode json = Wire.JSON.readTree(bytes);
            if (!json.isObject() || json.path("id").toString().length() > MAX_ID_CHARS) {
                throw new BadInputException(
                        "A request is a JSON object, whose optional id has at most " + MAX_ID_CHARS + " characters.");
            }
            return json;
        } catch (JsonProcessingException e) {
            throw new BadInputException("The request is not valid JSON: " + e.getOriginalMessage(), e);
        }
    }

    private void ask(Context context, long number, Open open, Query plan) {
        if (plan.values > MAX_VALUES) {
            throw new BadInputException("The request reads more than the limit of " + MAX_VALUES + " values.");
        }
        Map<String, TableRows> parts = settings.byShard(plan.rows);
        // Even a request without keys needs an answer to go on from.
        parts.putIfAbsent(parts.keySet().stream().findFirst().orElse(settings.idOf(0)), new TableRows());
        open.missing = parts.size();
        open.versions.clear();
        open.rows = new TableRows();
        parts.forEach((shard, rows) -> context.send(Wire.message(
                new Address(plan.shardType, shard),
                rows.write(plan.header.apply(Wire.writer()).number(number)))));
    }

    @Override
    public void onInternal(Context context, WireReader message) throws IOException {
        Answer answer = Answer.read(message);
        NavigableMap<Long, Open> all = load(context);
        Open open = all.get(answer.request());
        if (open == null) {
            return;
        }
        try {
            if (answer.version() == RETRY) {
                ask(context, answer.request(), open, plan(parse(open.request)));
            } else if (take(context, open, answer)) {
                all.remove(answer.request());
            }
        } catch (RuntimeException e) {
            all.remove(answer.request());
            reply(context, open, parse(open.request), Wire.error(e));
        }
        save(context, all);
    }

    /** Says whether the request is done. */
    private boolean take(Context context, Open open, Answer answer) throws IOException {
        open.error = open.error.isEmpty() ? answer.error() : open.error;
        open.versions.add(answer.version());
        answer.rows().forEach(open.rows::put);
        if (--open.missing > 0) {
            return false;
        }
        if (!open.error.isEmpty() || (open.versions.size() > 1 && ++open.tries >= MAX_TRIES)) {
            throw new BadInputException(
                    open.error.isEmpty()
                            ? "The shards stay on different versions: " + open.versions + "."
                            : open.error);
        }
        if (open.versions.size() > 1) {
            // A commit is on its way through the shards.
            context.sendAfter(
                    RETRY_AFTER,
                    Wire.message(context.self(), new Answer(answer.request(), "", RETRY, new TableRows()).encode()));
            return false;
        }
        JsonNode request = parse(open.request);
        Optional<Query> more = followUp(request, answer.version(), open.rows);
        if (more.isPresent()) {
            if (++open.tries >= MAX_TRIES) {
                throw new BadInputException("The version's properties change faster than a request can be answered.");
            }
            ask(context, answer.request(), open, more.get());
            return false;
        }
        reply(context, open, request, result(request, answer.version(), open.rows));
        return true;
    }

    private static void reply(Context context, Open open, JsonNode request, ObjectNode json) {
        Wire.reply(context, open.caller, request.has("id") ? json.set("id", request.get("id")) : json);
    }
}
