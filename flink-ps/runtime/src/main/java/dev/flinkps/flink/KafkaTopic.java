package dev.flinkps.flink;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.kafka.TopicAddress;
import dev.flinkps.flink.internal.kafka.TopicAdmin;
import dev.flinkps.internal.check.Check;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.kafka.sink.KafkaRecordSerializationSchema;
import org.apache.flink.connector.kafka.sink.KafkaSink;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A Kafka topic, and the settings of its clients. It needs {@code flink-connector-kafka}. Immutable. */
public final class KafkaTopic implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final Pattern FORM = Pattern.compile("kafka://([^/\\s@]+:[0-9]{1,5})/([\\w.-]{1,249})");
    private static final String TRANSACTION_TIMEOUT = "transaction.timeout.ms";

    private final String name;
    private final TreeMap<String, String> settings;

    private KafkaTopic(String name, Map<String, String> settings) {
        this.name = name;
        this.settings = new TreeMap<>(settings);
    }

    /** Whether the location is meant for {@link #parse}. */
    public static boolean isNamedBy(String location) {
        return location.startsWith("kafka:");
    }

    /** Reads {@code kafka://HOST:PORT/TOPIC}, in which several brokers are separated by commas. */
    public static KafkaTopic parse(String location) {
        Matcher parts = FORM.matcher(location);
        if (!parts.matches()) {
            // All before an at sign, and any query, may be a secret.
            String shown = location.replaceFirst("(?s)^(kafka:/*).*@", "$1***@").replaceFirst("(?s)([?;]).*", "$1***");
            throw new BadInputException("\"" + shown + "\" is not of the form kafka://HOST:PORT/TOPIC."
                    + (shown.equals(location)
                            ? ""
                            : " Give credentials as settings of Kafka's clients, such as sasl.jaas.config."));
        }
        return new KafkaTopic(parts.group(2), Map.of("bootstrap.servers", parts.group(1)));
    }

    /** Adds settings of Kafka's clients, such as those for security. They take precedence over ours. */
    public KafkaTopic with(Map<String, String> more) {
        KafkaTopic copy = new KafkaTopic(name, settings);
        copy.settings.putAll(more);
        return copy;
    }

    /** Another topic on the same brokers, with the same settings. */
    public KafkaTopic named(String other) {
        return new KafkaTopic(other, settings);
    }

    TopicAddress address() {
        return new TopicAddress(name, settings);
    }

    public String name() {
        return name;
    }

    /** The settings, over the given defaults. */
    public Properties properties(Map<String, String> defaults) {
        return address().properties(defaults);
    }

    /** Fails within ten seconds unless the topic is there, where a job would retry for ever. */
    public void requireExists() throws InterruptedException {
        TopicAdmin.requireExists(address());
    }

    /** Creates the topic with the broker's defaults unless it is there, and waits until it can be written to. */
    public void createIfMissing() throws InterruptedException {
        TopicAdmin.createIfMissing(address());
    }

    /** The setting {@code transaction.timeout.ms}, or else 15 minutes, the most that a broker allows by default. */
    public Duration transactionTimeout() {
        String millis = settings.getOrDefault(TRANSACTION_TIMEOUT, "900000").strip();
        Check.that(
                millis.matches("[0-9]{1,10}"), TRANSACTION_TIMEOUT + " must be a whole number, but is " + millis + ".");
        return Duration.ofMillis(Long.parseLong(millis));
    }

    /**
     * Writes exactly once, for consumers that read committed records: they see them when a checkpoint completes. A
     * transaction lasts from one checkpoint to the next, so those must be well within {@link #transactionTimeout}.
     *
     * @param transactionPrefix must differ between jobs and sinks that run at the same time
     */
    public <T> Sink<T> sink(String transactionPrefix, SerializationSchema<T> key, SerializationSchema<T> value) {
        String topic = name;
        // Not the connector's builder, which looks for the schemas' types by reflection, and fails on a lambda.
        KafkaRecordSerializationSchema<T> records = (element, context, time) ->
                new ProducerRecord<>(topic, key.serialize(element), value.serialize(element));
        return KafkaSink.<T>builder()
                .setKafkaProducerConfig(properties(Map.of(
                        TRANSACTION_TIMEOUT, String.valueOf(transactionTimeout().toMillis()))))
                .setDeliveryGuarantee(DeliveryGuarantee.EXACTLY_ONCE)
                .setTransactionalIdPrefix(transactionPrefix)
                .setRecordSerializer(records)
                .build();
    }

    /** Without the settings, which may hold secrets. */
    @Override
    public String toString() {
        return address().toString();
    }
}
