package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.Serializable;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Says what a stream's records stand for. */
interface Intake extends Serializable {
    /** One thread uses it at a time. */
    interface Decoder {
        /** Null for a record that is left out, such as a header. */
        @Nullable
        Arrival read(RawRecord record) throws BadLine;

        /** A record that cannot be read becomes a dead letter. */
        default Optional<Arrival> arrivalOf(RawRecord record) {
            try {
                Arrival arrival = read(record);
                return arrival != null
                        ? Optional.of(arrival)
                        : Optional.ofNullable(record.content().leftOutAs()).map(Arrival::counted);
            } catch (BadLine e) {
                return Optional.of(Arrival.of(new DeadLetter(
                        record.origin().get(),
                        String.valueOf(e.getMessage()),
                        record.content().excerpt())));
            }
        }
    }

    Format format();

    Decoder open();

    /** The same for records in another table format, which has this name. */
    Intake as(String formatName);

    /** Whether its records have times, so that the source must also send the signals among the {@link Arrival}s. */
    default boolean isTimed() {
        return true;
    }
}
