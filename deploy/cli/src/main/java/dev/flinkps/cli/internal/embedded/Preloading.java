package dev.flinkps.cli.internal.embedded;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.util.jackson.JacksonMapperFactory;
import org.slf4j.LoggerFactory;

/** Loads Flink on another core, while the command reads its options and looks at the data. */
public final class Preloading {
    private Preloading() {}

    /** Does nothing unless the launcher has named a file with the classes that training needs, one on each line. */
    public static void start() {
        String list = System.getProperty("flinkps.preload");
        if (list != null) {
            Thread thread = new Thread(() -> load(Path.of(list)), "flink-ps loading");
            thread.setDaemon(true);
            thread.start();
        }
    }

    private static void load(Path list) {
        try {
            var unused = ManagementFactory.getPlatformMBeanServer();
            for (String name : Files.readAllLines(list)) {
                // Two threads that initialize the same classes in different orders could deadlock.
                Class.forName(name, false, Preloading.class.getClassLoader());
            }
            var unusedMapper = JacksonMapperFactory.createObjectMapper();
        } catch (IOException | ClassNotFoundException | LinkageError e) {
            LoggerFactory.getLogger(Preloading.class).debug("The rest is loaded when it is needed.", e);
        }
    }
}
