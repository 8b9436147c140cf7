package dev.flinkps.flink.internal.job;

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

/** What {@code Recovery} documents: a check in {@code main} must not end a job that a new JobManager is recovering. */
public final class ApplicationRecovery {
    private static final Logger LOG = LoggerFactory.getLogger(ApplicationRecovery.class);

    private ApplicationRecovery() {}

    public static boolean isPossible(StreamExecutionEnvironment env) {
        ReadableConfig config = env.getConfiguration();
        return "embedded".equals(config.get(DeploymentOptions.TARGET))
                && !config.get(HighAvailabilityOptions.HA_MODE).equalsIgnoreCase("none");
    }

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
