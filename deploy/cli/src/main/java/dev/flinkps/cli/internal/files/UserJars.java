package dev.flinkps.cli.internal.files;

import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The jars with the user's own classes. */
public final class UserJars {
    private UserJars() {}

    /** They become part of this thread's class loader, where Flink and the replay look for classes. */
    public static void load(List<Path> jars) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars) {
            Require.that(Files.isRegularFile(jar), "--jar: " + jar + " is not a file.");
            urls.add(jar.toUri().toURL());
        }
        // One loader serves all of a command's classes, which may use each other.
        if (!(Thread.currentThread().getContextClassLoader() instanceof URLClassLoader current
                && Arrays.toString(current.getURLs()).equals(urls.toString()))) {
            Thread.currentThread()
                    .setContextClassLoader(
                            new URLClassLoader(urls.toArray(URL[]::new), UserJars.class.getClassLoader()));
        }
    }
}
