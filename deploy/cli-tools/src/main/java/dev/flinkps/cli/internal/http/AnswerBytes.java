package dev.flinkps.cli.internal.http;

import dev.flinkps.data.BadInputException;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/** An answer as it is written. It refuses to grow past its limit. */
final class AnswerBytes extends ByteArrayOutputStream {
    private static final int SMALL_BYTES = 256 << 10;

    /** An item or a contribution takes about as much, and seldom less. */
    private static final int BYTES_PER_ENTRY = 32;

    private final Budget.Account account;

    AnswerBytes(Budget.Account account) {
        this.account = account;
    }

    /** Refuses an answer that would be too large, before any work is spent on it. */
    static void requireRoom(Budget.Account account, long entries, String what, String advice) {
        int most = account.mostBytes() / BYTES_PER_ENTRY;
        if (entries > most) {
            throw new BadInputException(
                    "The answer would have " + entries + " " + what + ", but the limit is " + most + ". " + advice);
        }
    }

    @Override
    public synchronized void write(byte[] bytes, int offset, int length) {
        if (length > account.mostBytes() - count) {
            throw new BadInputException(
                    "The answer is larger than the limit of " + account.mostBytes() + " bytes. Send fewer instances.");
        }
        if (count + length > SMALL_BYTES) {
            account.takeTurn();
        }
        if (count + length > buf.length) {
            // Plain doubling could take twice the limit.
            buf = Arrays.copyOf(buf, Math.min(account.mostBytes(), 2 * (count + length)));
        }
        super.write(bytes, offset, length);
    }
}
