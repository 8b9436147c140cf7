package dev.flinkps.cli.internal.flink;

import dev.flinkps.data.BadInputException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.core.plugin.PluginUtils;

/** The user's own Flink configuration, as Flink's scripts find it. */
public final class FlinkSettings {
    private FlinkSettings() {}

    /** What is in {@code FLINK_CONF_DIR}, if that is set. */
    public static Configuration fromEnvironment() {
        String directory = System.getenv("FLINK_CONF_DIR");
        try {
            return directory == null ? new Configuration() : GlobalConfiguration.loadConfiguration(directory);
        } catch (IllegalConfigurationException e) {
            throw new BadInputException("FLINK_CONF_DIR: " + e.getMessage(), e);
        }
    }

    /** Lets paths use the file systems in {@code FLINK_PLUGINS_DIR}, such as S3's. */
    public static void loadFileSystems() {
        if (System.getenv("FLINK_PLUGINS_DIR") != null) {
            Configuration config = fromEnvironment();
            org.apache.flink.core.fs.FileSystem.initialize(
                    config, PluginUtils.createPluginManagerFromRootFolder(config));
        }
    }
}
