package dev.flinkps.flink;

import dev.flinkps.data.BadInputException;
import java.util.Collection;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.HighAvailabilityOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * For checks in a job's {@code main}. In application mode with high availability, each new JobManager runs {@code main} again, and
 * an exception there ends the job that it is recovering. Flink then ignores the job that {@code main} builds, but for its name.
 *
 * <pre>{@code
 * try {
 *     topic.requireExists();
 * } catch (BadInputException e) {
 *     Recovery.refuseIfNew(env, e);
 * }
 * }</pre>
 */
public final class Recovery {
    private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);

    private Recovery() {}

    /** Whether this {@code main} may be running for a job that already exists. Flink does not say whether it is. */
    public static boolean isPossible(StreamExecutionEnvironment env) {
        ReadableConfig config = env.getConfiguration();
        return "embedded".equals(config.get(DeploymentOptions.TARGET))
                && !config.get(HighAvailabilityOptions.HA_MODE).equalsIgnoreCase("none");
    }

    /**
     * Throws the reason, unless a recovery {@link #isPossible}. Then it adds a source to the job that fails it with this reason as it
     * starts, which a job that is being recovered never sees.
     */
    public static <E extends Exception> void refuseIfNew(StreamExecutionEnvironment env, E reason) throws E {
        if (!isPossible(env)) {
            throw reason;
        }
        LOG.warn("This fails the job if it is a new one, and does not matter if it is being recovered.", reason);
        String message = reason instanceof BadInputException ? String.valueOf(reason.getMessage()) : reason.toString();
        env.fromSource(new Refusal(message), WatermarkStrategy.noWatermarks(), "refusal")
                .sinkTo(new DiscardingSink<>());
    }

    /** An enumerator is made on the JobManager, before any task runs. */
    private static final class Refusal extends NumberSequenceSource {
        private static final long serialVersionUID = 1L;

        private final String message;

        Refusal(String message) {
            super(0, 0);
            this.message = message;
        }

        @Override
        public SplitEnumerator<NumberSequenceSplit, Collection<NumberSequenceSplit>> createEnumerator(
                SplitEnumeratorContext<NumberSequenceSplit> context) {
            throw new SuppressRestartsException(new BadInputException(message));
        }
    }
}
