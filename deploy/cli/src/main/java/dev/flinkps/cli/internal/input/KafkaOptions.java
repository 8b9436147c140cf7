package dev.flinkps.cli.internal.input;

import dev.flinkps.flink.KafkaTopic;
import java.util.Map;
import java.util.TreeMap;
import picocli.CommandLine.Option;

/** How a command reaches Kafka. */
public final class KafkaOptions {
    @Option(
            names = "--kafka-property",
            paramLabel = "KEY=VALUE",
            description = "A setting for Kafka's clients, such as for SASL. May be repeated.")
    private Map<String, String> properties = new TreeMap<>();

    public KafkaTopic topic(String location) {
        return KafkaTopic.parse(location).with(properties);
    }
}
