package dev.flinkps.deep.net;

import dev.flinkps.data.BadInputException;
import dev.flinkps.deep.data.ImageSet;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/**
 * Reads one worker's batches, and the likely next one while the worker exchanges its gradient. All share one buffer, and only one is
 * read at a time.
 */
final class ImageBatches implements Closeable {
    /** Places count on through all epochs. */
    record Places(boolean training, long first, int count) {}

    /** Its pixels are valid until the next call. Each image's random numbers go on from where its augmentation left them. */
    record Batch(Places places, ByteBuffer pixels, List<Integer> labels, List<SplittableRandom> randoms) {}

    private final ImageSet images;
    private final ImageSet.Reader reader;
    private final ExampleOrder order;
    private final float[] pixels;
    private final ExecutorService helper = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "flink-ps image reader");
        thread.setDaemon(true);
        return thread;
    });
    private ByteBuffer buffer = ByteBuffer.allocate(0);
    private @Nullable CompletableFuture<Batch> ahead;
    private long lastFirst = -1;

    ImageBatches(ImageSet images, long seed) throws IOException {
        this.images = images;
        order = new ExampleOrder(seed, images.size(true));
        pixels = new float[images.channels() * images.side() * images.side()];
        reader = images.open();
    }

    Batch take(Places places) throws IOException {
        Batch guessed = finishAhead();
        return guessed != null && guessed.places.equals(places) ? guessed : read(places);
    }

    /** Says that a training step no longer needs its pixels. The next step probably lies as far beyond it as it lay beyond the last. */
    void readBeyond(Places done) {
        if (lastFirst >= 0 && done.first > lastFirst) {
            Places next = new Places(true, 2 * done.first - lastFirst, done.count);
            CompletableFuture<Batch> result = new CompletableFuture<>();
            helper.execute(() -> {
                try {
                    result.complete(read(next));
                } catch (Throwable e) {
                    result.completeExceptionally(e);
                }
            });
            ahead = result;
        }
        lastFirst = done.first;
    }

    /** A guess that failed counts as none. If its batch is needed, reading it again fails in the worker's thread. */
    private @Nullable Batch finishAhead() {
        CompletableFuture<Batch> guess = ahead;
        ahead = null;
        return guess == null
                        || guess.handle((batch, failure) -> failure != null).join()
                ? null
                : guess.join();
    }

    private Batch read(Places places) throws IOException {
        if (buffer.capacity() < (long) places.count * pixels.length * Float.BYTES) {
            buffer = Torch.allocate((long) places.count * pixels.length);
        }
        ByteBuffer bytes =
                buffer.slice(0, places.count * pixels.length * Float.BYTES).order(ByteOrder.nativeOrder());
        FloatBuffer floats = bytes.asFloatBuffer();
        List<Integer> labels = new ArrayList<>();
        List<SplittableRandom> randoms = new ArrayList<>();
        for (long place = places.first; place < places.first + places.count; place++) {
            SplittableRandom random = order.randomAt(place);
            int label = reader.read(places.training, places.training ? order.imageAt(place) : place, random, pixels);
            if (label < 0 || label >= images.classes()) {
                throw new BadInputException("An image has the class " + label + ", but the classes are 0 to "
                        + (images.classes() - 1) + ".");
            }
            floats.put(pixels);
            labels.add(label);
            randoms.add(random);
        }
        return new Batch(places, bytes, labels, randoms);
    }

    @Override
    public void close() throws IOException {
        helper.shutdown();
        finishAhead();
        reader.close();
    }
}
