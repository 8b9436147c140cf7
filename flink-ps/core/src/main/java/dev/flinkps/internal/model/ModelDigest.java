package dev.flinkps.internal.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.internal.store.RowVisitor;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/** The hash of a model's values, which does not depend on sharding. Feed it tables by name and rows by key. */
public final class ModelDigest {
    private final MessageDigest digest = sha256();
    private final ByteBuffer pending = ByteBuffer.allocate(1 << 12).order(ByteOrder.LITTLE_ENDIAN);

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }

    /** Starts a table, and returns what takes its rows. */
    public RowVisitor table(String name, int width, long rows) {
        flush();
        digest.update((name + " " + width + " " + rows + "\n").getBytes(UTF_8));
        return (key, cells) -> {
            withRoom().putLong(key);
            for (int c = 0; c < width; c++) {
                withRoom().putFloat(cells[c]);
            }
        };
    }

    private ByteBuffer withRoom() {
        if (pending.remaining() < Long.BYTES) {
            flush();
        }
        return pending;
    }

    private void flush() {
        digest.update(pending.flip());
        pending.clear();
    }

    public String finish() {
        flush();
        return HexFormat.of().formatHex(digest.digest());
    }
}
