package dev.flinkps.cli.internal.files;

import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Creates objects of the user's classes, from the user's jars. */
public final class UserClasses {
    private UserClasses() {}

    /** The jars become part of this thread's class loader, where Flink and the replay look for classes. An argument goes to a constructor that takes a String, if there is one. */
    public static <T> T create(String option, String name, Class<T> type, List<Path> jars, String... argument)
            throws IOException {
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
                            new URLClassLoader(urls.toArray(URL[]::new), UserClasses.class.getClassLoader()));
        }
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        try {
            Class<?> found = Class.forName(name, false, loader);
            Require.that(
                    type.isAssignableFrom(found), option + ": " + name + " does not implement " + type.getName() + ".");
            boolean takesText = argument.length > 0
                    && Arrays.stream(found.getConstructors())
                            .anyMatch(constructor ->
                                    Arrays.equals(constructor.getParameterTypes(), new Class<?>[] {String.class}));
            return takesText
                    ? found.asSubclass(type).getConstructor(String.class).newInstance(argument[0])
                    : found.asSubclass(type).getConstructor().newInstance();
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
