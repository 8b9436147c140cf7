package dev.flinkps.harness;

import dev.flinkps.data.BadInputException;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import dev.flinkps.model.Model;
import java.util.List;

/** The model that a recorded run saved, and how close a replay's metrics must come to it. */
record SavedRun(Model model, double tolerance, List<String> metrics) {
    /** A mean near 0 is all rounding. */
    private static final double NEGLIGIBLE = 1e-9;

    void requireSame(Outcome<?> replayed, boolean toTheBit) {
        Progress ours = replayed.progress();
        Progress theirs = model.progress();
        requireEqual("number of examples", ours.examples(), theirs.examples());
        requireEqual("number of rounds", ours.rounds(), theirs.rounds());
        metrics.forEach(name -> requireClose(name, ours.metrics(), theirs.metrics()));
        for (String table : model.tables()) {
            requireEqual(
                    "number of rows in " + table, (long) replayed.rows(table).size(), model.rows(table));
        }
        if (toTheBit) {
            requireEqual("hash", replayed.modelSha256(), model.sha256());
        }
    }

    private void requireClose(String name, Metrics ours, Metrics theirs) {
        requireEqual("count of " + name, ours.count(name), theirs.count(name));
        double allowed = tolerance * Math.abs(theirs.sum(name)) + NEGLIGIBLE * (double) theirs.count(name);
        if (!(Math.abs(ours.sum(name) - theirs.sum(name)) <= allowed)) {
            throw differs(name, ours.mean(name), theirs.mean(name));
        }
    }

    private static void requireEqual(String what, Object replayed, Object saved) {
        if (!replayed.equals(saved)) {
            throw differs(what, replayed, saved);
        }
    }

    private static BadInputException differs(String what, Object replayed, Object saved) {
        return new BadInputException("The replay's " + what + " is " + replayed + ", but the saved model's is " + saved
                + ". The input or the code differs, or the model is of another run.");
    }
}
