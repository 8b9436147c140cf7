package dev.flinkps.statefun;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.statefun.sdk.java.Address;
import org.apache.flink.statefun.sdk.java.Context;
import org.apache.flink.statefun.sdk.java.StatefulFunction;
import org.apache.flink.statefun.sdk.java.StatefulFunctionSpec;
import org.apache.flink.statefun.sdk.java.TypeName;
import org.apache.flink.statefun.sdk.java.ValueSpec;
import org.apache.flink.statefun.sdk.java.io.KafkaEgressMessage;
import org.apache.flink.statefun.sdk.java.message.Message;
import org.apache.flink.statefun.sdk.java.message.MessageBuilder;
import org.apache.flink.statefun.sdk.java.types.SimpleType;
import org.apache.flink.statefun.sdk.java.types.Type;
import org.jspecify.annotations.Nullable;

/** What all the functions share: their one state value, the messages between them, and replies. */
final class Wire {
    static final TypeName VERSIONS = TypeName.typeNameOf("flinkps", "versions");
    static final TypeName STORE_SHARD = TypeName.typeNameOf("flinkps", "store-shard");
    static final TypeName VERSION_SHARD = TypeName.typeNameOf("flinkps", "version-shard");
    static final int MAX_MESSAGE_BYTES = 1 << 20;
    static final int MAX_SHARD_BYTES = 4 << 20;
    static final ObjectMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** Of state, and of messages between the functions, which the runtime checkpoints too. */
    private static final int VERSION = 1;

    private static final TypeName EGRESS = TypeName.typeNameOf("flinkps", "replies");
    private static final String REPLY_TOPIC = "flinkps-replies";
    private static final Type<byte[]> INTERNAL = bytesType("internal");
    private static final ValueSpec<byte[]> STATE = ValueSpec.named("state").withCustomType(bytesType("state"));
    private static final int MAX_ERROR_CHARS = 500;
    private static final System.Logger LOG = System.getLogger(Wire.class.getName());

    /** A function that may throw. It must do so before it changes its state or sends anything. */
    interface Handler {
        void onExternal(Context context, Message message) throws IOException;

        void onInternal(Context context, WireReader message) throws IOException;
    }

    private Wire() {}

    static Type<byte[]> bytesType(String name) {
        return SimpleType.simpleImmutableTypeFrom(TypeName.typeNameOf("flinkps", name), bytes -> bytes, bytes -> bytes);
    }

    /** An exception would make the runtime repeat the call for ever, so each becomes an error reply. */
    static StatefulFunctionSpec spec(TypeName name, Handler handler) {
        StatefulFunction function = (context, message) -> {
            try {
                if (message.is(INTERNAL)) {
                    handler.onInternal(context, read(message.as(INTERNAL)));
                } else if (!message.is(ParameterFunctions.REPLY)) {
                    // Answering a reply could go back and forth without end.
                    handler.onExternal(context, message);
                }
            } catch (IOException | RuntimeException e) {
                LOG.log(
                        e instanceof BadInputException ? System.Logger.Level.DEBUG : System.Logger.Level.WARNING,
                        "A message to " + name + " failed.",
                        e);
                reply(context, context.caller(), error(e));
            }
            return context.done();
        };
        return StatefulFunctionSpec.builder(name)
                .withValueSpec(STATE)
                .withSupplier(() -> function)
                .build();
    }

    static ObjectNode error(Exception cause) {
        String text = cause instanceof BadInputException ? String.valueOf(cause.getMessage()) : cause.toString();
        return JSON.createObjectNode().put("error", text.substring(0, Math.min(text.length(), MAX_ERROR_CHARS)));
    }

    /** To the function that asked, or else to Kafka under the id that was asked. */
    static void reply(Context context, Optional<Address> caller, ObjectNode json) {
        byte[] bytes = json.toString().getBytes(UTF_8);
        if (caller.isPresent()) {
            context.send(MessageBuilder.forAddress(caller.get())
                    .withCustomType(ParameterFunctions.REPLY, bytes)
                    .build());
        } else {
            context.send(KafkaEgressMessage.forEgress(EGRESS)
                    .withTopic(REPLY_TOPIC)
                    .withUtf8Key(context.self().id())
                    .withValue(bytes)
                    .build());
        }
    }

    static WireWriter writer() {
        return new WireWriter().number(VERSION);
    }

    private static WireReader read(byte[] bytes) {
        return new WireReader(bytes).version("A function's state or message", VERSION);
    }

    static Message message(Address to, WireWriter content) {
        return MessageBuilder.forAddress(to)
                .withCustomType(INTERNAL, content.toBytes())
                .build();
    }

    static Optional<WireReader> state(Context context) {
        return context.storage().get(STATE).map(Wire::read);
    }

    static void setState(Context context, @Nullable WireWriter state) {
        if (state == null) {
            context.storage().remove(STATE);
        } else {
            context.storage().set(STATE, state.toBytes());
        }
    }
}
