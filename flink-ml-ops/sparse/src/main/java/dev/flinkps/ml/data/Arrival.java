package dev.flinkps.ml.data;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.jspecify.annotations.Nullable;

/** What a stream's source makes of a record: exactly one of the two. */
record Arrival(@Nullable SparseExample example, @Nullable DeadLetter deadLetter) {
    static final TypeInformation<Arrival> TYPE = CodecTypes.of(Arrival.class, new ArrivalCodec());

    private static final float LARGEST_WEIGHT = 1e6f;

    interface Parse {
        @Nullable
        SparseExample get() throws BadLine;
    }

    /** Empty for a header. The example gets {@code id} unless it has its own. */
    static Optional<Arrival> of(Parse parse, float largest, String id, String origin, Supplier<String> excerpt) {
        try {
            SparseExample example = parse.get();
            if (example == null) {
                return Optional.empty();
            }
            requireModest(example, largest);
            return Optional.of(new Arrival(example.id().isEmpty() ? example.withId(id) : example, null));
        } catch (BadLine e) {
            return Optional.of(
                    new Arrival(null, new DeadLetter(origin, String.valueOf(e.getMessage()), excerpt.get())));
        }
    }

    static void requireModest(SparseExample example, float largest) throws BadLine {
        requireWithin("label", example.label(), largest);
        requireWithin("weight", example.weight(), LARGEST_WEIGHT);
        float largestValue = largest / Math.max(1, example.weight());
        for (int i = 0; i < example.size(); i++) {
            requireWithin("value", example.value(i), largestValue);
        }
    }

    private static void requireWithin(String what, float number, float limit) throws BadLine {
        if (Math.abs(number) > limit) {
            throw new BadLine("the " + what + " " + number + " is beyond the limit of "
                    + String.format(Locale.ROOT, "%.0e", limit).replaceFirst("\\+0?", "") + " for a stream");
        }
    }

    private record ArrivalCodec() implements Codec<Arrival> {
        @Override
        public void write(Arrival arrival, DataOutput out) throws IOException {
            out.writeBoolean(arrival.example != null);
            if (arrival.example != null) {
                SparseExample.CODEC.write(arrival.example, out);
            } else {
                new DeadLetter.LetterCodec().write(requireNonNull(arrival.deadLetter), out);
            }
        }

        @Override
        public Arrival read(DataInput in, int version) throws IOException {
            // It is only ever in flight, so it has today's layout.
            return in.readBoolean()
                    ? new Arrival(SparseExample.CODEC.read(in, SparseExample.CODEC.version()), null)
                    : new Arrival(null, new DeadLetter.LetterCodec().read(in, version));
        }
    }
}
