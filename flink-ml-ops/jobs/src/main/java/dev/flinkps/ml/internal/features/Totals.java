package dev.flinkps.ml.internal.features;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.events.Event;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.events.FeatureRow;
import dev.flinkps.ml.internal.roll.StepTotals;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/** A {@link RowStage}'s copy of the totals over all keys: their row, and the steps that it has not come to yet. */
final class Totals {
    private static final int FORMAT = 1;

    private final FeatureRow row;
    private final StepTotals ahead;

    /** The latest that the row has been given the totals of. */
    private long step;

    private long changes;
    private double @Nullable [] rates;
    private long stepOfRates;

    /** From a stored row, or from nothing. */
    Totals(FeaturePlan plan, byte @Nullable [] stored, long step) {
        row = FeatureRow.of(plan, plan.groups(), stored);
        ahead = new StepTotals(plan);
        this.step = step;
    }

    /** All subtasks had got the same totals. Those of the one that had come least far suit the records of all. */
    static Totals restore(FeaturePlan plan, List<byte[]> ofSubtasks) throws IOException {
        DataInputDeserializer in = new DataInputDeserializer(ofSubtasks.stream()
                .min(Comparator.comparingLong(stored -> ByteBuffer.wrap(stored).getLong(Integer.BYTES)))
                .orElseThrow());
        int format = in.readInt();
        if (format != FORMAT) {
            throw new BadInputException(
                    "The state of the features has format " + format + ", which needs a newer release.");
        }
        long step = in.readLong();
        byte[] row = new byte[in.readInt()];
        in.readFully(row);
        Totals totals = new Totals(plan, row, step);
        totals.ahead.addFrom(in);
        return totals;
    }

    byte[] stored() throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(256);
        byte[] bytes = row.encode();
        out.writeInt(FORMAT);
        out.writeLong(step);
        out.writeInt(bytes.length);
        out.write(bytes);
        ahead.write(out);
        return out.getCopyOfBuffer();
    }

    void add(Block block) throws IOException {
        ahead.addFrom(new DataInputDeserializer(block.bytes()));
    }

    void advanceTo(long latest) {
        for (Event next = ahead.poll(Math.max(step, latest)); next != null; next = ahead.poll(Math.max(step, latest))) {
            step = Math.max(step, next.step());
            changes += row.add(next) ? 1 : 0;
            rates = null;
        }
    }

    long step() {
        return step;
    }

    long lastTrueStep() {
        return Math.max(step, ahead.lastTrueStep(System.currentTimeMillis(), step));
    }

    /** Null for a step that it has passed. */
    double @Nullable [] ratesAt(long other) {
        if (rates == null || stepOfRates != other) {
            rates = row.isAfter(other) ? null : row.ratesAt(other);
            stepOfRates = other;
        }
        return rates;
    }

    /** How often the row has changed since the start. */
    long changes() {
        return changes;
    }

    byte[] encodeRow() {
        return row.encode();
    }
}
