package dev.flinkps.internal.check;

import dev.flinkps.data.BadInputException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;

/** Checks of arguments, with messages that name them. */
public final class Check {
    private Check() {}

    public static void that(boolean holds, String message) {
        if (!holds) {
            throw new BadInputException(message);
        }
    }

    public static void positive(String name, double value) {
        that(value > 0 && Double.isFinite(value), name + " must be above 0, but is " + value);
    }

    public static void notNegative(String name, double value) {
        that(value >= 0 && Double.isFinite(value), name + " must be 0 or more, but is " + value);
    }

    public static void fraction(String name, double value) {
        that(value >= 0 && value < 1, name + " must be at least 0 and below 1, but is " + value);
    }

    public static int between(String name, int value, int least, int most) {
        that(value >= least && value <= most, name + " must be from " + least + " to " + most + ", but is " + value);
        return value;
    }

    /** An index that user code gave. The same code would give it again, so this must fail the job without restarts. */
    public static int index(String kind, int index, int count, String table) {
        if (index < 0 || index >= count) {
            throw noSuch(kind, index, count, table);
        }
        return index;
    }

    private static BadInputException noSuch(String kind, int index, int count, String table) {
        String source =
                switch (kind) {
                    case "slot" -> " UpdateFunction.slots says how many.";
                    case "position" -> " Each key that the batch requested has one.";
                    default -> "";
                };
        return new BadInputException("Table " + table + " has no " + kind + " " + index + ": there are " + count
                + ", counted from 0." + source);
    }

    /** Returns the user's code as Flink would ship it. */
    public static byte[] serialized(Serializable userCode) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(userCode);
        } catch (IOException e) {
            throw new BadInputException(
                    "The worker, an update function or an initializer is not serializable: " + e.getMessage()
                            + ". Look for a field or a captured variable of that class.",
                    e);
        }
        return bytes.toByteArray();
    }
}
