package dev.flinkps.internal.worker;

import dev.flinkps.internal.protocol.NextPass;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import dev.flinkps.worker.TrainingPlan;
import java.util.List;
import java.util.stream.Stream;

/** The passes that a worker has seen end, and the one that it is in. */
public final class Passes {
    private final TrainingPlan<?, ?> plan;
    private final boolean streaming;
    private List<Epoch> ended = List.of();
    private NextPass current = NextPass.EPOCH;

    public Passes(TrainingPlan<?, ?> plan, boolean streaming) {
        this.plan = plan;
        this.streaming = streaming;
    }

    public void end(Epoch pass) {
        ended = Stream.concat(ended.stream(), Stream.of(pass))
                .skip(ended.size() == Progress.RECENT_EPOCHS ? 1 : 0)
                .toList();
    }

    /** Goes on to the pass after those that have ended. */
    public void enterNext() {
        current = streaming ? NextPass.EPOCH : NextPass.after(ended, plan.epochs(), plan.stopRule());
    }

    public int number() {
        return ended.isEmpty() ? 0 : ended.get(ended.size() - 1).number() + 1;
    }

    List<Epoch> ended() {
        return ended;
    }

    boolean isClosing() {
        return current == NextPass.CLOSING;
    }

    boolean areOver() {
        return current == NextPass.NONE;
    }

    /** What server 0 is told with so many examples. A closing pass must not count the input's bad lines once more. */
    public Metrics reported(Metrics recorded, int examples) {
        return isClosing()
                ? Metrics.NONE
                        .plus(Metrics.CLOSING_PASS, examples, examples)
                        .plus(Metrics.BYTES_MOVED, recorded.sum(Metrics.BYTES_MOVED), 0)
                : recorded;
    }
}
