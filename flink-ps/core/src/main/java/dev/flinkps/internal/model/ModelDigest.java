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

    static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JVM has SHA-256", e);
        }
    }

    /** Starts a table, and returns what takes its rows. */
    public RowVisitor table(String name, int width, long rows) {
        digest.update((name + " " + width + " " + rows + "\n").getBytes(UTF_8));
        ByteBuffer row = ByteBuffer.allocate(Long.BYTES + width * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        return (key, cells) -> {
            row.clear().putLong(key);
            for (int c = 0; c < width; c++) {
                row.putFloat(cells[c]);
            }
            digest.update(row.array());
        };
    }

    public String finish() {
        return HexFormat.of().formatHex(digest.digest());
    }
}
