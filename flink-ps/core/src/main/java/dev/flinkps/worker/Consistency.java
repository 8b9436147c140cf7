package dev.flinkps.worker;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.check.Check;
import java.io.Serializable;
import java.util.Locale;
import java.util.Objects;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** How far a worker's reads may lag behind the pushes of the others. */
public final class Consistency implements Serializable {
    private static final long serialVersionUID = 1L;

    private final boolean synchronous;
    private final int staleness;

    private Consistency(boolean synchronous, int staleness) {
        this.synchronous = synchronous;
        this.staleness = staleness;
    }

    /** A round's pushes are merged in worker order and applied once, before any read of the next round. */
    public static Consistency synchronous() {
        return new Consistency(true, 0);
    }

    /** Pushes are applied as they arrive. A read in round r includes every push up to round {@code r - rounds - 1}. */
    public static Consistency staleBy(int rounds) {
        return new Consistency(false, Check.between("the staleness", rounds, 0, 1_000_000));
    }

    /** Pushes are applied as they arrive, and workers wait for each other only at the end of an epoch. */
    public static Consistency async() {
        return new Consistency(false, -1);
    }

    /** Reads {@code bsp}, {@code ssp:K} or {@code async}, as {@link #toString} writes them. */
    public static Consistency parse(String text) {
        String name = text.toLowerCase(Locale.ROOT);
        if (name.matches("ssp:[0-9]{1,9}")) {
            return staleBy(Integer.parseInt(name.substring("ssp:".length())));
        }
        return switch (name) {
            case "bsp" -> synchronous();
            case "async" -> async();
            default ->
                throw new BadInputException("expected bsp, ssp:K (such as ssp:2) or async, but got \"" + text + "\"");
        };
    }

    public boolean isSynchronous() {
        return synchronous;
    }

    /** The bound in rounds: 0 if synchronous, and empty if async. */
    public OptionalInt staleness() {
        return staleness < 0 ? OptionalInt.empty() : OptionalInt.of(staleness);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Consistency that && synchronous == that.synchronous && staleness == that.staleness;
    }

    @Override
    public int hashCode() {
        return Objects.hash(synchronous, staleness);
    }

    @Override
    public String toString() {
        return synchronous ? "bsp" : staleness < 0 ? "async" : "ssp:" + staleness;
    }
}
