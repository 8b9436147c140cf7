package dev.flinkps.ml.spec;

import dev.flinkps.data.BadInputException;
import java.util.Optional;
import java.util.Set;

/**
 * One thing that can be said about a job. Its name is its key in a file and, after two hyphens, its flag.
 *
 * @param usual its default, unless that depends on other settings or on the data
 * @param help names other settings between backticks
 */
public record Setting<T>(String name, ValueType<T> type, Optional<T> usual, String help, Set<Trait> traits) {

    /** What becomes of a value when its job ends. Without any of these, it is stored, and a later start must give it again. */
    public enum Trait {
        /** It is not stored. So it is with all that may be secret. */
        OF_ONE_START,
        /** A restored job takes it from its checkpoint, unless it is given. */
        KEPT_BY_RESTORE,
        /** So does a warm start from its model. */
        KEPT_BY_WARM_START,
        /** A stream does not take it over. */
        FOR_FILES,
        /** A resumed run may not change it. */
        FIXED,
        /** A run works it out from its data, so it has no flag. */
        SETTLED
    }

    public boolean is(Trait trait) {
        return traits.contains(trait);
    }

    /** Refuses a text that it does not take, with its own name in the message. */
    public T parse(String text) {
        try {
            if (text.isEmpty()) {
                throw new BadInputException("needs a value.");
            }
            return type.parser().apply(text);
        } catch (BadInputException e) {
            throw new BadInputException(this + " " + e.getMessage(), e);
        }
    }

    public Optional<String> usualText() {
        return usual.map(type.printer());
    }

    /** As a message names it. The command line puts the flag in its place. */
    @Override
    public String toString() {
        return '`' + name + '`';
    }
}
