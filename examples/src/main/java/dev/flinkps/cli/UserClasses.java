package dev.flinkps.cli;

import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Creates objects of the user's classes, from the user's jars. */
final class UserClasses {
    private UserClasses() {}

    /** The jars become part of this thread's class loader, where Flink and the replay look for classes. */
    static <T> T create(String option, String name, Class<T> type, List<Path> jars) throws IOException {
        List<URL> urls = new ArrayList<>();
        for (Path jar : jars) {
            Require.that(Files.isRegularFile(jar), "--jar: " + jar + " is not a file.");
            urls.add(jar.toUri().toURL());
        }
        ClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new), UserClasses.class.getClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        try {
            Class<?> found = Class.forName(name, false, loader);
            Require.that(
                    type.isAssignableFrom(found), option + ": " + name + " does not implement " + type.getName() + ".");
            return found.asSubclass(type).getConstructor().newInstance();
        } catch (ClassNotFoundException e) {
            throw new BadInputException(option + ": there is no class " + name + ". Name its jar with --jar.", e);
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new BadInputException(
                    option + ": " + name
                            + " must be public, with a public constructor without arguments, but creating it gave "
                            + (e.getCause() == null ? e : e.getCause()) + ".",
                    e);
        }
    }
}
