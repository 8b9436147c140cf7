package dev.flinkps.deep.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.deep.data.ImageSet;
import dev.flinkps.deep.net.ImageBatches.Batch;
import dev.flinkps.deep.net.ImageBatches.Places;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ImageBatchesTest {
    private static final int SIZE = 64;

    /** Single pixels, of which one cannot be read. It notes the thread of each read. */
    record Dots(long damaged, List<Thread> readers) implements ImageSet {
        @Override
        public int classes() {
            return SIZE;
        }

        @Override
        public int channels() {
            return 1;
        }

        @Override
        public int side() {
            return 1;
        }

        @Override
        public long size(boolean training) {
            return SIZE;
        }

        @Override
        public ImageSet.Reader open() {
            return (training, index, random, pixels) -> {
                readers.add(Thread.currentThread());
                if (index == damaged) {
                    throw new IOException("Image " + index + " is damaged.");
                }
                pixels[0] = random.nextFloat();
                return (int) index;
            };
        }
    }

    private static List<Object> contentOf(Batch batch) {
        return List.of(
                batch.labels(),
                batch.pixels().getFloat(0),
                batch.pixels().getFloat(Float.BYTES),
                batch.randoms().get(1).nextLong());
    }

    private static List<Object> step(ImageBatches batches, long first) throws IOException {
        Batch batch = batches.take(new Places(true, first, 2));
        List<Object> content = contentOf(batch);
        batches.readBeyond(batch.places());
        return content;
    }

    @Test
    void aBatchIsTheSameWhetherItWasGuessedOrNot() throws IOException {
        try (ImageBatches guessing = new ImageBatches(new Dots(-1, new ArrayList<>()), 7);
                ImageBatches plain = new ImageBatches(new Dots(-1, new ArrayList<>()), 7)) {
            for (long first : new long[] {0, 4, 8, 12, 14, 30, 46, 62, 78, 2}) {
                assertThat(step(guessing, first)).isEqualTo(contentOf(plain.take(new Places(true, first, 2))));
            }
        }
    }

    @Test
    void fromItsThirdEvenStepAWorkerReadsNothingItself() throws IOException {
        Dots dots = new Dots(-1, new ArrayList<>());
        try (ImageBatches batches = new ImageBatches(dots, 7)) {
            for (long first = 0; first < 40; first += 4) {
                step(batches, first);
            }
        }
        assertThat(dots.readers()).filteredOn(Thread.currentThread()::equals).hasSize(4);
    }

    @Test
    void aDamagedImageFailsOnlyTheBatchThatNeedsIt() throws IOException {
        long damaged = new ExampleOrder(7, SIZE).imageAt(8);
        try (ImageBatches batches = new ImageBatches(new Dots(damaged, new ArrayList<>()), 7)) {
            step(batches, 0);
            step(batches, 4);
            assertThat(step(batches, 6)).isNotEmpty();
            assertThatThrownBy(() -> step(batches, 8)).hasMessage("Image " + damaged + " is damaged.");
        }
    }
}
