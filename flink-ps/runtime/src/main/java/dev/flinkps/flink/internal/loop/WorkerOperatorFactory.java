package dev.flinkps.flink.internal.loop;

import dev.flinkps.flink.internal.Addressed;
import dev.flinkps.internal.protocol.ToServer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;

/** Creates the worker with its parameters, which alone give access to its mailbox. */
public final class WorkerOperatorFactory<I, O> extends AbstractStreamOperatorFactory<Addressed<ToServer>> {
    private static final long serialVersionUID = 1L;

    private final WorkerOperator.Spec<I, O> spec;

    public WorkerOperatorFactory(WorkerOperator.Spec<I, O> spec) {
        this.spec = spec;
    }

    @Override
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Flink's signature.
    public <T extends StreamOperator<Addressed<ToServer>>> T createStreamOperator(
            StreamOperatorParameters<Addressed<ToServer>> parameters) {
        return (T) new WorkerOperator<>(parameters, spec);
    }

    @Override
    @SuppressWarnings("rawtypes") // Flink's signature.
    public Class<? extends StreamOperator> getStreamOperatorClass(ClassLoader loader) {
        return WorkerOperator.class;
    }
}
