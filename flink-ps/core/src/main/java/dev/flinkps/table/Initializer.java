package dev.flinkps.table;

import dev.flinkps.internal.check.Check;
import java.io.Serializable;

/** The value of a cell that was never pushed to. It must depend on its arguments alone. */
@FunctionalInterface
public interface Initializer extends Serializable {
    /** Gives the value of a cell. {@code random} is 64 bits derived from the job's seed, the table, key and column. */
    float value(long key, int column, long random);

    static Initializer constant(float value) {
        Check.that(Float.isFinite(value), "an initial value must be finite, but is " + value);
        return (key, column, random) -> value;
    }

    /** Uniform from {@code -limit} to {@code limit}. */
    static Initializer uniform(double limit) {
        Check.positive("limit", limit);
        return (key, column, random) -> (float) (limit * ((random >>> 11) * 0x1p-52 - 1));
    }

    /** Normal, with mean 0. */
    static Initializer normal(double deviation) {
        Check.positive("deviation", deviation);
        return (key, column, random) -> {
            double radius = Math.sqrt(-2 * StrictMath.log(((random >>> 32) + 1) * 0x1p-32));
            return (float) (deviation * radius * StrictMath.cos(2 * Math.PI * (random & 0xffffffffL) * 0x1p-32));
        };
    }

    /** Xavier's, for a layer with so many inputs and outputs before a tanh or a sigmoid: uniform within √(6 / (inputs + outputs)). */
    static Initializer xavier(int inputs, int outputs) {
        Check.positive("number of inputs", inputs);
        Check.positive("number of outputs", outputs);
        return uniform(Math.sqrt(6 / ((double) inputs + outputs)));
    }

    /** He's, for a layer with so many inputs before a ReLU: normal, with the deviation √(2 / inputs). */
    static Initializer he(int inputs) {
        Check.positive("number of inputs", inputs);
        return normal(Math.sqrt(2.0 / inputs));
    }
}
