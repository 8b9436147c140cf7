package dev.flinkps.flink.internal.kafka;

import java.io.Serializable;
import java.util.Map;
import java.util.Properties;

/** A Kafka topic with its clients' settings, which take precedence over ours. */
public record TopicAddress(String name, Map<String, String> settings) implements Serializable {
    public Properties properties(Map<String, String> defaults) {
        Properties properties = new Properties();
        properties.putAll(defaults);
        properties.putAll(settings);
        return properties;
    }

    /** Without the settings, which may hold secrets. */
    @Override
    public String toString() {
        return "kafka://" + settings.get("bootstrap.servers") + "/" + name;
    }
}
