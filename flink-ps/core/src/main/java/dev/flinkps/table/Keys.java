package dev.flinkps.table;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Turns names into keys. */
public final class Keys {
    private Keys() {}

    /**
     * The 64-bit FNV-1a hash of the name's UTF-8 bytes. Among a hundred million names, the chance that any two share a
     * key is about 1 in 3,700. The name "4" is not the key 4.
     */
    public static long of(String name) {
        return extend(0xcbf29ce484222325L, name);
    }

    /** The key of a longer name: {@code extend(of(a), b)} is {@code of(a + b)}. */
    public static long extend(long key, String rest) {
        long hash = key;
        for (byte next : rest.getBytes(UTF_8)) {
            hash = (hash ^ (next & 0xff)) * 0x100000001b3L;
        }
        return hash;
    }
}
