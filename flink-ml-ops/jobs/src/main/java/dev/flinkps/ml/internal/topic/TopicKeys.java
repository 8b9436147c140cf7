package dev.flinkps.ml.internal.topic;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.ml.internal.registry.RegistryRecords;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns a Kafka key into an id, spelled as a column would have it. It looks at nothing but the key, so that both feeds of a join, and
 * every restart, give one key the same id.
 */
public enum TopicKeys {
    /** A number whose bytes all happen to be printable is taken for text. */
    BY_CONTENT,
    LONGS,
    INTEGERS,
    /** The spelling of the ids that wait in a savepoint of release 0.3, except for short keys of which it made one id. */
    TEXTS;

    public static final String SETTING = "key.deserializer";

    private static final int UUID_BYTES = 16;
    private static final Pattern CONTROL = Pattern.compile("[\\p{Cntrl}&&[^\t\n\r]]");
    private static final Pattern JSON_STRING = Pattern.compile("\"([^\"\\\\\\p{Cntrl}\\uFFFD]+)\"");

    public static TopicKeys of(KafkaTopic topic) {
        return switch (topic.properties(Map.of()).getProperty(SETTING, "").strip()) {
            case "org.apache.kafka.common.serialization.LongDeserializer" -> LONGS;
            case "org.apache.kafka.common.serialization.IntegerDeserializer" -> INTEGERS;
            case "org.apache.kafka.common.serialization.StringDeserializer" -> TEXTS;
            default -> BY_CONTENT;
        };
    }

    public String idOf(byte[] key) {
        if ((this == LONGS && key.length == Long.BYTES) || (this == INTEGERS && key.length == Integer.BYTES)) {
            return ofBinary(key);
        }
        String text = new String(key, UTF_8);
        boolean isUtf8 = Arrays.equals(text.getBytes(UTF_8), key);
        if (this == TEXTS) {
            return isUtf8 || key.length >= UUID_BYTES ? text : ofBinary(key);
        }
        // A small long starts with a zero too, just as a schema registry's header does.
        int header = key.length == Long.BYTES ? 0 : RegistryRecords.headerOf(key);
        if (header > 0) {
            Matcher string = JSON_STRING.matcher(new String(key, header, key.length - header, UTF_8));
            if (string.matches()) {
                return string.group(1);
            }
        }
        boolean mayBeNumber = key.length == Integer.BYTES || key.length == Long.BYTES || key.length == UUID_BYTES;
        return isUtf8 && !(mayBeNumber && CONTROL.matcher(text).find()) ? text : ofBinary(key);
    }

    private static String ofBinary(byte[] key) {
        ByteBuffer bytes = ByteBuffer.wrap(key);
        return switch (key.length) {
            case Integer.BYTES -> Integer.toString(bytes.getInt());
            case Long.BYTES -> Long.toString(bytes.getLong());
            case UUID_BYTES -> new UUID(bytes.getLong(), bytes.getLong()).toString();
            default -> "0x" + HexFormat.of().formatHex(key);
        };
    }
}
