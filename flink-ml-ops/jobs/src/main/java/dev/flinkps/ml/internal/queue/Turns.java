package dev.flinkps.ml.internal.queue;

import java.io.IOException;
import java.util.stream.Stream;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.function.RunnableWithException;

/** Works off what is due in turns with an operator's input, so that checkpoints get through. */
public final class Turns {
    private static final long TURN_NANOS = 100_000_000;
    private static final long PAUSE_MILLIS = 4;
    private static final int STEPS_BETWEEN_LOOKS_AT_THE_TIME = 16;

    /** Does one piece of the work, and says whether there was any. */
    public interface Step {
        boolean take() throws IOException;
    }

    private final ProcessingTimeService time;
    private final ResultPartitionWriter[] outputs;
    private final Step step;
    private final RunnableWithException goOn;
    private boolean paused;

    public Turns(AbstractStreamOperator<?> operator, Step step, RunnableWithException goOn) {
        time = operator.getProcessingTimeService();
        outputs = operator.getContainingTask().getEnvironment().getAllWriters();
        this.step = step;
        this.goOn = goOn;
    }

    /** Says whether all is done. If not, the operator is soon told to go on. */
    public boolean work() throws IOException {
        long until = System.nanoTime() + TURN_NANOS;
        for (long steps = 1; !paused && step.take(); steps++) {
            if (steps % STEPS_BETWEEN_LOOKS_AT_THE_TIME == 0 && System.nanoTime() - until > 0) {
                paused = true;
                pause();
            }
        }
        return !paused;
    }

    /** Flink reads no input, and so no barrier, while an output is full. A pause therefore counts only if they all have room. */
    private void pause() {
        boolean counts = Stream.of(outputs).allMatch(ResultPartitionWriter::isAvailable);
        var unused = time.registerTimer(time.getCurrentProcessingTime() + PAUSE_MILLIS, now -> {
            if (counts) {
                paused = false;
                goOn.run();
            } else {
                pause();
            }
        });
    }

    public void finish() throws IOException {
        boolean more = true;
        while (more) {
            more = step.take();
        }
    }
}
