package dev.flinkps.data;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;

/** Writes values into checkpoints and reads them back. */
public interface Codec<T> extends Serializable {
    void write(T value, DataOutput out) throws IOException;

    /** Reads a value that was written when {@link #version()} was {@code version}. */
    T read(DataInput in, int version) throws IOException;

    /** Stored beside the values. Raise it when the layout changes. */
    default int version() {
        return 1;
    }

    /** The codec of {@code long} values. */
    static Codec<Long> longs() {
        return new Codecs.Longs();
    }

    /** The codec of strings of any length. */
    static Codec<String> strings() {
        return new Codecs.Strings();
    }

    /** The codec of arrays of floats. */
    static Codec<float[]> floats() {
        return new Codecs.FloatArrays();
    }
}
