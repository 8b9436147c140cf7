package dev.flinkps.ml.internal.roll;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.ml.internal.events.FeaturePlan;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Writes the cells of features that are not empty, by their tags. */
public final class CellsCodec {
    private CellsCodec() {}

    public static void write(FeaturePlan plan, String[] cells, DataOutput out) throws IOException {
        for (int feature = 0; feature < cells.length; feature++) {
            if (!cells[feature].isEmpty()) {
                byte[] text = cells[feature].getBytes(UTF_8);
                out.writeInt(text.length);
                out.writeInt(plan.tagOfFeature(feature));
                out.write(text);
            }
        }
        out.writeInt(0);
    }

    /** Sets the cells that were written, and leaves the others. */
    public static void read(FeaturePlan plan, DataInput in, String[] cells) throws IOException {
        for (int length = in.readInt(); length > 0; length = in.readInt()) {
            int feature = plan.numberOf(in.readInt());
            byte[] text = new byte[length];
            in.readFully(text);
            if (feature >= 0) {
                cells[feature] = new String(text, UTF_8);
            }
        }
    }
}
