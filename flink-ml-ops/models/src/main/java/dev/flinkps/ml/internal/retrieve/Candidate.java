package dev.flinkps.ml.internal.retrieve;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.cells.FlatRow;
import dev.flinkps.ml.internal.formulas.Towers;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.vectors.Member;
import org.jspecify.annotations.Nullable;

/** An item of a catalogue, as one model reads it. */
public final class Candidate extends Member {
    final Catalogue.Item item;
    final long key;
    volatile FlatRow features;
    float popularity;

    /** Whether the index that is being kept has it. */
    boolean isIndexed;

    Candidate(Catalogue.Item item, long key, FlatRow features) {
        this.item = item;
        this.key = key;
        this.features = features;
    }

    @Override
    public String name() {
        return item.name();
    }

    /** Its columns in the catalogue. Null if it has been deleted meanwhile. */
    public @Nullable RowCells cells() {
        return item.cells();
    }

    SparseExample example() {
        return Towers.exampleOf(features);
    }
}
