package dev.flinkps.ml.internal.given;

import dev.flinkps.data.BadInputException;
import java.util.Arrays;

/** Creates objects of the user's classes, which this thread's class loader must have. */
public final class UserClasses {
    private UserClasses() {}

    /** An argument goes to a constructor that takes a String, if there is one. */
    public static <T> T create(String option, String name, Class<T> type, String... argument) {
        try {
            Class<?> found = Class.forName(name, false, Thread.currentThread().getContextClassLoader());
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
            throw new BadInputException(option + ": there is no class " + name + ". Name its jar with `jar`.", e);
        } catch (ReflectiveOperationException | LinkageError e) {
            throw new BadInputException(
                    option + ": " + name
                            + " must be public, with a public constructor without arguments, but creating it gave "
                            + (e.getCause() == null ? e : e.getCause()) + ".",
                    e);
        }
    }
}
