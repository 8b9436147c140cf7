package dev.flinkps.cli.internal.http;

import dev.flinkps.cli.internal.served.NotReady;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * What the requests to a model may take of the heap and the processors. A body's size says little about that, since a cross or a
 * recommendation makes thousands of values from a few bytes. Small requests run at once. Large ones take turns, and each has limits.
 */
final class Budget {
    private static final int SMALL_BODY_BYTES = 32 << 10;
    private static final int SMALL_ROW_BYTES = 512 << 10;
    private static final int SMALL_FEATURES = 50_000;

    /** Beyond those that a body spells out, which take a byte of it each, or more. */
    private static final int MOST_FEATURES = 16_000_000;

    /** A large request takes up to about four times {@link #mostBytes}, so that all together take half of the heap. */
    private static final int HEAP_SHARES_PER_TURN = 8;

    private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);
    private static final Duration LONGEST_TURN = Duration.ofSeconds(60);

    /** The limit for an answer, and for the rows of one instance. */
    final int mostBytes;

    private final Semaphore turns;

    Budget() {
        long heap = Runtime.getRuntime().maxMemory();
        mostBytes = (int) Math.min(64 << 20, heap / (2 * HEAP_SHARES_PER_TURN));
        turns = new Semaphore(
                (int) Math.min(Runtime.getRuntime().availableProcessors(), heap / HEAP_SHARES_PER_TURN / mostBytes),
                true);
    }

    Account open(int bodyBytes) {
        Account account = new Account(MOST_FEATURES + (long) bodyBytes);
        if (bodyBytes > SMALL_BODY_BYTES) {
            account.takeTurn();
        }
        return account;
    }

    /** What one request has used. */
    final class Account implements AutoCloseable {
        private final long mostFeatures;
        private long features;
        private long spelledOut;
        private boolean hasTurn;
        private long turnStart;

        private Account(long mostFeatures) {
            this.mostFeatures = mostFeatures;
        }

        /** Call it before each piece of large work. Only the first call waits, and later ones end a turn that has lasted too long. */
        void takeTurn() {
            if (hasTurn) {
                if (System.nanoTime() - turnStart > LONGEST_TURN.toNanos()) {
                    throw new NotReady("The request was given up after " + LONGEST_TURN.toSeconds()
                            + " seconds. Send fewer instances.");
                }
                return;
            }
            try {
                hasTurn = turns.tryAcquire(LONGEST_WAIT.toNanos(), TimeUnit.NANOSECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            if (!hasTurn) {
                throw new NotReady("The server is busy with other large requests. Try again.");
            }
            turnStart = System.nanoTime();
        }

        /** Counts a record that was put together from columns or values. Each repeats all names, so they may outgrow the body. */
        void addSpelledOut(int characters) {
            spelledOut += characters;
            if (spelledOut > mostBytes / Character.BYTES) {
                throw new BadInputException("With their columns' names, the records have more than the limit of "
                        + mostBytes / Character.BYTES + " characters. Send fewer instances.");
            }
            if (spelledOut > SMALL_BODY_BYTES) {
                takeTurn();
            }
        }

        /** Counts one instance, before its rows are read. */
        void addInstance(int ownFeatures, long rowBytes) {
            features += ownFeatures;
            if (rowBytes > SMALL_ROW_BYTES || features > SMALL_FEATURES) {
                Require.that(
                        rowBytes <= mostBytes,
                        "Its " + ownFeatures + " features need more than the limit of " + mostBytes
                                + " bytes. Shorten its lists.");
                Require.that(
                        features <= mostFeatures,
                        "The request has more than the limit of " + mostFeatures + " features. Send fewer instances.");
                takeTurn();
            }
        }

        /** Whether the instances that are to be scored together have as many rows as may be held at a time. */
        boolean isFull(long rowBytes) {
            return rowBytes > (hasTurn ? mostBytes / 16 : SMALL_ROW_BYTES);
        }

        int mostBytes() {
            return mostBytes;
        }

        @Override
        public void close() {
            turns.release(hasTurn ? 1 : 0);
        }
    }
}
