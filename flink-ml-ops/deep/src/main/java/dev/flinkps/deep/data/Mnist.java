package dev.flinkps.deep.data;

import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.SplittableRandom;

/** IDX files: a magic number and the extents, as big-endian ints, and then unsigned bytes. */
record Mnist(
        Part trainingPart,
        Part testPart,
        @Override int side,
        @Override int classes) implements ImageSet {
    private static final int IMAGES_MAGIC = 0x803;
    private static final int LABELS_MAGIC = 0x801;
    private static final int LARGEST_SIDE = 1024;
    private static final float MEAN = 0.1307f;
    private static final float DEVIATION = 0.3081f;

    record Part(RecordFile images, RecordFile labels, int side, int classes) implements Serializable {}

    static Mnist in(Path folder) throws IOException {
        Part training = part(folder, "train");
        Part test = part(folder, "t10k");
        Require.that(
                training.side == test.side,
                test.images.path() + " has images of " + test.side + " pixels, but the training images have "
                        + training.side + ".");
        return new Mnist(training, test, training.side, Math.max(2, Math.max(training.classes, test.classes)));
    }

    private static Path only(List<Path> files) {
        Require.that(files.size() <= 1, "Each of " + files + " could be meant. Give a folder with one data set.");
        return files.get(0);
    }

    private static Part part(Path folder, String name) throws IOException {
        String prefix = "(.*-)?" + (name.equals("train") ? name : "(t10k|test)");
        Path imageFile = only(ImageSets.find(folder, prefix + "-images[-.]idx3-ubyte", name + "-images-idx3-ubyte"));
        Path labelFile = only(ImageSets.find(folder, prefix + "-labels[-.]idx1-ubyte", name + "-labels-idx1-ubyte"));
        ByteBuffer header = RecordFile.header(imageFile, 16);
        int side = header.getInt(8);
        Require.that(
                header.getInt(0) == IMAGES_MAGIC && side >= 1 && side <= LARGEST_SIDE && header.getInt(12) == side,
                imageFile + " is not an IDX file of square images of up to " + LARGEST_SIDE + " pixels.");
        Require.that(
                RecordFile.header(labelFile, 8).getInt(0) == LABELS_MAGIC,
                labelFile + " is not an IDX file of labels.");
        IntSummaryStatistics seen = new IntSummaryStatistics();
        RecordFile images = RecordFile.scan(imageFile, 16, side * side, (record, pixel) -> {});
        RecordFile labels = RecordFile.scan(labelFile, 8, 1, (record, label) -> seen.accept(label));
        for (RecordFile file : List.of(images, labels)) {
            Require.that(
                    file.records() == header.getInt(4),
                    file.path() + " is truncated or too long: it has " + file.records() + " records, and should have "
                            + header.getInt(4) + ".");
        }
        return new Part(images, labels, side, seen.getMax() + 1);
    }

    @Override
    public int channels() {
        return 1;
    }

    @Override
    public long size(boolean training) {
        return (training ? trainingPart : testPart).images.records();
    }

    @Override
    public ImageSet.Reader open() {
        RecordFile.Shelf shelf = new RecordFile.Shelf();
        return new ImageSet.Reader() {
            @Override
            public int read(boolean training, long index, SplittableRandom random, float[] pixels) throws IOException {
                Part part = training ? trainingPart : testPart;
                byte[] image = shelf.read(List.of(part.images), index);
                for (int i = 0; i < image.length; i++) {
                    pixels[i] = ((image[i] & 0xff) / 255f - MEAN) / DEVIATION;
                }
                return shelf.read(List.of(part.labels), index)[0] & 0xff;
            }

            @Override
            public void close() throws IOException {
                shelf.close();
            }
        };
    }
}
