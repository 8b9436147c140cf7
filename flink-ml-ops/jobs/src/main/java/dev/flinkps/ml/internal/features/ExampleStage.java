package dev.flinkps.ml.internal.features;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.Codec;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.events.FeatureRow;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.RowReader;
import dev.flinkps.ml.internal.queue.Entry;
import dev.flinkps.ml.internal.queue.Room;
import dev.flinkps.ml.internal.roll.CellsCodec;
import dev.flinkps.ml.internal.roll.CrossedCells;
import dev.flinkps.ml.internal.table.TableRow;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.DataInput;
import java.io.IOException;
import java.util.Arrays;
import java.util.function.ObjLongConsumer;

/** Holds examples until their features have come. An example and its values have one key, and so lie side by side in the queue. */
final class ExampleStage extends Stage {
    /** The kinds of entries: an example, the notice that it repeats another, and from there on the values of each group. */
    static final int EXAMPLE = 0;

    static final int REPEAT = 1;
    static final int VALUES = 2;

    private final FeaturePlan plan;
    private final Codec<SparseExample> examples;
    private final CrossedCells crossed;
    private final RowReader reader;
    private final TableRow row = new TableRow();
    private final ObjLongConsumer<SparseExample> output;

    /** The latest time of an example that has left. */
    long highest = Long.MIN_VALUE;

    ExampleStage(
            Format format,
            Codec<SparseExample> examples,
            ShardStore waiting,
            Room room,
            ObjLongConsumer<SparseExample> output)
            throws IOException {
        super(waiting, room);
        this.examples = examples;
        this.output = output;
        plan = new FeaturePlan(format);
        crossed = new CrossedCells(format);
        reader = RowReader.ofLooseCells(format);
        plan.names().forEach(row::addSlot);
        crossed.columns().forEach(row::addSlot);
    }

    @Override
    void take(Entry entry) throws IOException {
        DataInput in = entry.value();
        SparseExample example = examples.read(in, examples.version());
        String[] others = crossed.read(in);
        String[] cells = FeatureRow.noCells(plan);
        boolean isRepeat = false;
        for (Entry next = queue.peek(entry.order);
                next != null && next.kind() != EXAMPLE;
                next = queue.peek(entry.order)) {
            isRepeat |= next.kind() == REPEAT;
            if (next.kind() != REPEAT) {
                CellsCodec.read(plan, next.value(), cells);
            }
            var unused = queue.poll(entry.order);
        }
        if (!isRepeat) {
            highest = Math.max(highest, entry.number(0));
            output.accept(example.withMore(featuresOf(cells, others)), entry.number(0));
        }
    }

    private FlatRow featuresOf(String[] cells, String[] others) {
        try {
            row.clear();
            for (int slot = 0; slot < cells.length + others.length; slot++) {
                row.set(slot, slot < cells.length ? cells[slot] : others[slot - cells.length]);
            }
            FlatRow all = requireNonNull(reader.read(row).coded).flatten();
            return others.length == 0 ? all : withoutKnown(all);
        } catch (BadLine e) {
            // Its reader has taken the record, so only a cross that has grown past its limit is left. A restart would
            // meet it again.
            return others.length == 0
                    ? new FlatRow(new long[0], new float[0], new int[0])
                    : featuresOf(cells, new String[0]);
        }
    }

    private FlatRow withoutKnown(FlatRow all) {
        int kept = 0;
        for (int at = 0; at < all.keys().length; at++) {
            if (!crossed.isKnown(all.field(at))) {
                all.keys()[kept] = all.keys()[at];
                all.values()[kept] = all.values()[at];
                all.fields()[kept++] = all.fields()[at];
            }
        }
        return new FlatRow(
                Arrays.copyOf(all.keys(), kept), Arrays.copyOf(all.values(), kept), Arrays.copyOf(all.fields(), kept));
    }

    @Override
    void flush() {}
}
