package dev.flinkps.flink.internal.files;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Runs two writers on the same files, one file operation at a time in a seeded order, and kills each at a chosen operation. */
final class Rivals {
    static final int NEVER = Integer.MAX_VALUE;

    enum End {
        WON,
        REFUSED,
        KILLED
    }

    interface Writer {
        void write(Folder folder, int run) throws Exception;
    }

    private static final class Killed extends Error {
        private static final long serialVersionUID = 1L;
    }

    private final MemoryFiles.Kind kind;
    private final NavigableMap<String, byte[]> files;
    private final Random random;
    private final Runnable check;
    private final List<Semaphore> turns = List.of(new Semaphore(0), new Semaphore(0));
    private final boolean[] ended = new boolean[2];

    /** The check runs before each operation. */
    Rivals(MemoryFiles.Kind kind, NavigableMap<String, byte[]> files, long seed, Runnable check) {
        this.kind = kind;
        this.files = files;
        this.check = check;
        random = new Random(seed);
    }

    /** The writers are the runs 1 and 2. */
    List<End> race(Writer writer, int... killedAt) throws Exception {
        List<FutureTask<End>> tasks = IntStream.range(0, 2)
                .mapToObj(self -> new FutureTask<>(() -> live(writer, self, killedAt[self])))
                .toList();
        tasks.forEach(task -> new Thread(task).start());
        turns.get(0).release();
        return List.of(tasks.get(0).get(), tasks.get(1).get());
    }

    private End live(Writer writer, int self, int killedAt) throws Exception {
        AtomicInteger steps = new AtomicInteger();
        turns.get(self).acquire();
        try {
            writer.write(
                    new MemoryFiles(kind, files, () -> step(self, steps.getAndIncrement() >= killedAt)).folder(),
                    self + 1);
            return End.WON;
        } catch (BadInputException e) {
            assertThat(e).hasMessageMatching(".*[Aa]nother run.*");
            return End.REFUSED;
        } catch (Killed e) {
            return End.KILLED;
        } finally {
            ended[self] = true;
            turns.get(1 - self).release();
        }
    }

    private void step(int self, boolean killed) {
        check.run();
        if (killed) {
            throw new Killed();
        }
        if (!ended[1 - self] && random.nextInt(3) == 0) {
            turns.get(1 - self).release();
            turns.get(self).acquireUninterruptibly();
        }
    }
}
