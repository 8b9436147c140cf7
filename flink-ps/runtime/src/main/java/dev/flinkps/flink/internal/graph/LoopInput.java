package dev.flinkps.flink.internal.graph;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.flink.internal.LinkType;
import dev.flinkps.flink.internal.SerializerCodec;
import dev.flinkps.flink.internal.job.LoopSettings;
import dev.flinkps.flink.internal.loop.StoredStream;
import dev.flinkps.internal.worker.Starvation;
import dev.flinkps.internal.worker.Work;
import dev.flinkps.internal.worker.WorkerInput;
import dev.flinkps.worker.TrainingPlan;
import java.util.List;
import java.util.Optional;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;

/** The kinds of input, and what each means for the workers. */
public sealed interface LoopInput<I> {
    /** The stream that enters the workers, if there is one. */
    default Optional<DataStream<I>> stream() {
        return Optional.empty();
    }

    <O> Work<I, O> workOf(TrainingPlan<I, O> plan, LoopSettings settings);

    /** The input of a program. */
    record None<I>() implements LoopInput<I> {
        @Override
        public <O> Work<I, O> workOf(TrainingPlan<I, O> plan, LoopSettings settings) {
            throw new BadInputException(
                    "A TrainingPlan needs examples. Give ParameterServer.on a stream or a dataset.");
        }
    }

    record OfDataset<I>(Dataset<I> dataset) implements LoopInput<I> {
        @Override
        public <O> Work<I, O> workOf(TrainingPlan<I, O> plan, LoopSettings settings) {
            WorkerInput.checkEpochs(plan, false);
            return new Work.Training<>(plan, WorkerInput.of(dataset), 0);
        }
    }

    /** A bounded stream, which the workers store and then read in each epoch. */
    record Stored<I>(DataStream<I> examples, boolean shuffle, FilterFunction<I> comesLast) implements LoopInput<I> {
        @Override
        public Optional<DataStream<I>> stream() {
            return Optional.of(examples);
        }

        @Override
        public <O> Work<I, O> workOf(TrainingPlan<I, O> plan, LoopSettings settings) {
            if (!isBounded(examples)) {
                throw new BadInputException(
                        "Only a bounded stream can be read for several epochs, and this one has an unbounded source.");
            }
            return new OfDataset<>(new StoredStream<>(serializerOf(examples), shuffle ? plan.seed() : null, comesLast))
                    .workOf(plan, settings);
        }
    }

    static boolean isBounded(DataStream<?> stream) {
        return stream.getTransformation().getTransitivePredecessors().stream()
                .noneMatch(step ->
                        step instanceof WithBoundedness source && source.getBoundedness() != Boundedness.BOUNDED);
    }

    private static <I> TypeSerializer<I> serializerOf(DataStream<I> stream) {
        return LinkType.asStored(stream.getType())
                .createSerializer(stream.getExecutionConfig().getSerializerConfig());
    }

    record OfStream<I>(DataStream<I> examples) implements LoopInput<I> {
        private static final long DEFAULT_LINGER_MILLIS = 50;

        /** Leaving a round changes the model, so a pause of the input, as for a checkpoint, must not look like a jam. */
        private static final long JAM_TICK_MILLIS = 1000;

        @Override
        public Optional<DataStream<I>> stream() {
            return Optional.of(examples);
        }

        @Override
        public <O> Work<I, O> workOf(TrainingPlan<I, O> plan, LoopSettings settings) {
            WorkerInput.checkEpochs(plan, true);
            TypeSerializer<I> serializer = serializerOf(examples);
            Starvation starvation = starvation(settings);
            long tickMillis =
                    switch (starvation) {
                        case WAIT -> 0;
                        case LEAVE_IF_JAMMED -> JAM_TICK_MILLIS;
                        case LEAVE_AFTER_LINGER ->
                            (settings.lingerMillis > 0 ? settings.lingerMillis : DEFAULT_LINGER_MILLIS) / 2;
                    };
            return new Work.Training<>(
                    plan,
                    new WorkerInput<>(null, new SerializerCodec<>(serializer), starvation, settings.alignmentLimit),
                    tickMillis);
        }

        private Starvation starvation(LoopSettings settings) {
            List<Transformation<?>> upstream = examples.getTransformation().getTransitivePredecessors();
            if (!isBounded(examples) || settings.lingerMillis > 0) {
                return Starvation.LEAVE_AFTER_LINGER;
            }
            boolean independent = upstream.stream()
                    .allMatch(step ->
                            !(step instanceof PartitionTransformation) && step.getParallelism() == settings.workers);
            return independent ? Starvation.WAIT : Starvation.LEAVE_IF_JAMMED;
        }
    }
}
