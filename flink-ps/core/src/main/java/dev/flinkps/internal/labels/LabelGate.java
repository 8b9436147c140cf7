package dev.flinkps.internal.labels;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import dev.flinkps.metric.Metrics;
import java.util.Optional;

/**
 * Says at any time whether the model is fit for readers. It sees every round, in slices of some dozens of examples or more, so it
 * also finds an outage that falls between two versions.
 */
public final class LabelGate {
    private static final int SLICE = 64;

    /** A rare label may be long in coming, and readers who have no model yet lose nothing by a poor one. */
    private static final int ALIKE_AT_FIRST = 5000;

    private static final int ALIKE_AFTER_ANOTHER_MODEL = 500;

    /** A model forgets so few wrong labels at once. */
    private static final int HARMLESS = 1000;

    /** What a trained model expects of the labels counts for this many examples. */
    private static final int WEIGHT_OF_MODEL = 2000;

    private Stretch slice = Stretch.NONE;
    private LabelRange range = new LabelRange(Stretch.NONE);
    private LossWatch loss;

    /** Whether the model has learned labels that this gate has not seen, and has yet to tell what it expects. */
    private boolean asksModel;

    /** The labels so far, while they are all of one class, or all 0. */
    private Stretch alike = Stretch.NONE;

    /** How many such labels are too many. It is 0 once they have varied. */
    private long mostAlike;

    /** The first version of those that are being held back, or 0. */
    private long holdsFrom;

    /**
     * @param trained whether the model has learned before
     * @param succeeds whether readers already have a model
     */
    public LabelGate(boolean trained, boolean succeeds) {
        asksModel = trained;
        loss = new LossWatch(trained);
        mostAlike = trained || succeeds ? ALIKE_AFTER_ANOTHER_MODEL : ALIKE_AT_FIRST;
    }

    public void add(Metrics ofPush) {
        slice = slice.plus(new Stretch(ofPush));
    }

    /** Slices end with rounds. Workers may read very different parts of the input, and a round has some of each. */
    public void endRound() {
        if (slice.examples() >= SLICE) {
            endSlice();
        }
    }

    private void endSlice() {
        if (asksModel && slice.hasExpectations()) {
            range = new LabelRange(slice.asExpected(WEIGHT_OF_MODEL));
            mostAlike = ALIKE_AT_FIRST;
        }
        asksModel = false;
        if (mostAlike > 0) {
            alike = alike.plus(slice);
            mostAlike = alike.rareLabels() > 0 ? 0 : mostAlike;
        }
        if (!range.add(slice)) {
            long before = range.usual().examples();
            if (before >= HARMLESS) {
                loss = new LossWatch(true);
                loss.harm("nearly all of its first " + before + " labels were the same", before);
            }
            range = new LabelRange(slice);
        } else if (range.fault().isPresent()) {
            loss.harm(range.fault().orElseThrow(), slice.examples());
        } else {
            loss.add(slice, range.usual(), range.isInDoubt());
        }
        slice = Stretch.NONE;
    }

    /** Why the model should be kept from readers now, if it should. */
    public Optional<String> objection() {
        // An outage gives zeros. Other labels that are all alike are kept only from readers who have something better.
        boolean suspect = mostAlike == ALIKE_AFTER_ANOTHER_MODEL || (mostAlike > 0 && alike.isAllZero());
        if (suspect && alike.examples() >= mostAlike) {
            return Optional.of("all " + alike.examples() + " labels so far are the same");
        }
        return range.fault()
                .map(fault -> "the labels have left their range: " + fault)
                .or(() -> loss.harm().map(harm -> "the model has not yet recovered from this: " + harm));
    }

    /** The {@link #objection} to a version that is cut now. */
    public Optional<String> judge(long version) {
        if (slice.examples() >= SLICE / 4) {
            endSlice();
        }
        Optional<String> objection = objection();
        holdsFrom = objection.isEmpty() ? 0 : holdsFrom == 0 ? version : holdsFrom;
        return objection;
    }

    /**
     * Takes the labels from now on as the usual ones, if this version is among those that are being held back. So an acceptance that
     * comes again after each restart does not cover a later outage.
     *
     * @return whether it did
     */
    public boolean accept(long version) {
        if (holdsFrom == 0 || version < holdsFrom) {
            return false;
        }
        slice = Stretch.NONE;
        range = new LabelRange(Stretch.NONE);
        loss = new LossWatch(false);
        mostAlike = 0;
        holdsFrom = 0;
        return true;
    }

    public void write(WireWriter out) {
        out.flag(asksModel)
                .number(mostAlike)
                .number(holdsFrom)
                .metrics(slice.metrics())
                .metrics(alike.metrics());
        range.write(out);
        loss.write(out);
    }

    public static LabelGate read(WireReader in) {
        LabelGate gate = new LabelGate(in.flag(), false);
        gate.mostAlike = in.number();
        gate.holdsFrom = in.number();
        gate.slice = new Stretch(in.metrics());
        gate.alike = new Stretch(in.metrics());
        gate.range = LabelRange.read(in);
        gate.loss = LossWatch.read(in);
        return gate;
    }
}
