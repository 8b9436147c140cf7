package dev.flinkps.flink.internal;

import dev.flinkps.data.Dataset;
import dev.flinkps.internal.worker.Starvation;
import dev.flinkps.internal.worker.WorkerInput;
import dev.flinkps.worker.TrainingPlan;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;

/** The two kinds of input, and what each means for the workers. */
public sealed interface LoopInput<I> {
    /** The stream that enters the workers, if there is one. */
    Optional<DataStream<I>> stream();

    WorkerInput<I> forWorkers(TrainingPlan<I, ?> plan, LoopSettings settings);

    record OfDataset<I>(Dataset<I> dataset) implements LoopInput<I> {
        @Override
        public Optional<DataStream<I>> stream() {
            return Optional.empty();
        }

        @Override
        public WorkerInput<I> forWorkers(TrainingPlan<I, ?> plan, LoopSettings settings) {
            WorkerInput.checkEpochs(plan, false);
            return WorkerInput.of(dataset);
        }
    }

    record OfStream<I>(DataStream<I> examples) implements LoopInput<I> {
        @Override
        public Optional<DataStream<I>> stream() {
            return Optional.of(examples);
        }

        @Override
        public WorkerInput<I> forWorkers(TrainingPlan<I, ?> plan, LoopSettings settings) {
            WorkerInput.checkEpochs(plan, true);
            TypeSerializer<I> serializer = examples.getType()
                    .createSerializer(examples.getExecutionConfig().getSerializerConfig());
            return new WorkerInput<>(
                    null, new SerializerCodec<>(serializer), starvation(settings), settings.alignmentLimit);
        }

        private Starvation starvation(LoopSettings settings) {
            List<Transformation<?>> upstream = examples.getTransformation().getTransitivePredecessors();
            boolean unbounded = upstream.stream()
                    .anyMatch(step ->
                            step instanceof WithBoundedness source && source.getBoundedness() != Boundedness.BOUNDED);
            if (unbounded || settings.lingerMillis > 0) {
                return Starvation.LEAVE_AFTER_LINGER;
            }
            boolean independent = upstream.stream()
                    .allMatch(step ->
                            !(step instanceof PartitionTransformation) && step.getParallelism() == settings.workers);
            return independent ? Starvation.WAIT : Starvation.LEAVE_IF_JAMMED;
        }
    }
}
