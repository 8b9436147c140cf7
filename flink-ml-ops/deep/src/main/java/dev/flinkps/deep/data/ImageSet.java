package dev.flinkps.deep.data;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.SplittableRandom;

/** Labelled square images, which each worker reads one by one, in any order. */
public interface ImageSet extends Serializable {
    /** One worker's access to the images. Its calls never overlap, but may come from two threads, and ask for images that go unused. */
    @FunctionalInterface
    interface Reader extends Closeable {
        /**
         * Writes an image as the net should see it, row by row with a pixel's channels side by side, and returns its class.
         *
         * @param random the only source of chance for augmentation, which test images should not get
         */
        int read(boolean training, long index, SplittableRandom random, float[] pixels) throws IOException;

        @Override
        default void close() throws IOException {}
    }

    /** Classes are numbered from 0. */
    int classes();

    int channels();

    /** The width and height that {@link Reader#read} writes. */
    int side();

    /** How many training images, or test images, there are. */
    long size(boolean training);

    /** Multiplies the learning rate in an epoch, from 0. */
    default double rateFactor(long epoch) {
        return 1;
    }

    Reader open() throws IOException;
}
