package dev.flinkps.harness.internal.sim;

import dev.flinkps.data.Codecs;
import dev.flinkps.data.Dataset;
import dev.flinkps.harness.internal.check.Audit;
import dev.flinkps.harness.internal.check.AuditedWorker;
import dev.flinkps.harness.internal.check.Emitted;
import dev.flinkps.harness.internal.check.Ending;
import dev.flinkps.harness.internal.check.ModelRows;
import dev.flinkps.harness.internal.control.ControlledProgram;
import dev.flinkps.harness.internal.control.RunControl;
import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.data.ShareReader;
import dev.flinkps.internal.worker.Starvation;
import dev.flinkps.internal.worker.Work;
import dev.flinkps.internal.worker.WorkerInput;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.metric.Progress;
import dev.flinkps.worker.TrainingPlan;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** What differs between a scenario that trains on examples and one that runs a program. */
public sealed interface Workload<I, O> {
    /** Each worker's first share of the examples. */
    List<List<I>> lanes(int workers);

    /** The units by which a run's disturbances are spaced: examples, or a program's calls. */
    long size(Setup<I, O> scenario);

    /** The units in a batch. */
    int batchSize(long round);

    /** Called anew for each life of the simulated tasks. */
    Work<I, Emitted<O>> simulated(SimulatedJob<I, O> job);

    Ending<O> audit(List<List<I>> lanes, ModelRows rows, Progress progress, List<Emitted<O>> emitted, int crashes);

    record Learning<I, O>(TrainingPlan<I, O> plan, Dataset<I> dataset) implements Workload<I, O> {
        private static final int TICK_MILLIS = 60;

        @Override
        public List<List<I>> lanes(int workers) {
            List<List<I>> lanes = new ArrayList<>();
            for (int worker = 0; worker < workers; worker++) {
                try (ShareReader<I> reader = new ShareReader<>(dataset, (name, sum, count) -> {})) {
                    reader.addShare(worker, workers, 0);
                    lanes.add(Stream.generate(reader::next)
                            .takeWhile(Objects::nonNull)
                            .toList());
                }
            }
            return lanes;
        }

        @Override
        public long size(Setup<I, O> scenario) {
            return lanes(scenario.workers).stream().mapToLong(List::size).sum() * plan.epochs();
        }

        @Override
        public int batchSize(long round) {
            return plan.batchSize(round);
        }

        @Override
        public Work<I, Emitted<O>> simulated(SimulatedJob<I, O> job) {
            WorkerInput.checkEpochs(plan, job.scenario.isStream());
            return new Work.Training<>(
                    job.copyOf(() -> AuditedWorker.plan(plan, dataset.codec(), true)), drawInput(job), TICK_MILLIS);
        }

        private WorkerInput<I> drawInput(SimulatedJob<I, O> job) {
            if (!job.scenario.isStream()) {
                return WorkerInput.of(dataset);
            }
            Starvation starvation = job.scenario.feed == InputMode.STREAM
                    ? Starvation.WAIT
                    : job.scenario.feed == InputMode.SHARED_STREAM
                            ? Starvation.LEAVE_IF_JAMMED
                            : Starvation.LEAVE_AFTER_LINGER;
            int alignmentLimit = job.scenario.faults && job.world.oneIn(3) ? 1 + job.world.random.nextInt(20) : 500_000;
            return new WorkerInput<>(null, Codecs.listsOf(dataset.codec()), starvation, alignmentLimit);
        }

        @Override
        public Ending<O> audit(
                List<List<I>> lanes, ModelRows rows, Progress progress, List<Emitted<O>> emitted, int crashes) {
            return Audit.check(plan, dataset.codec(), lanes, rows, progress, emitted, crashes);
        }
    }

    record Program<O>(KVPlan<O> plan) implements Workload<Void, O> {
        @Override
        public List<List<Void>> lanes(int workers) {
            return Collections.nCopies(workers, List.of());
        }

        /** A program's length shows only by running it. */
        @Override
        public long size(Setup<Void, O> scenario) {
            try (RunControl<Void, O> control = new RunControl<>(List.of(), 0, false)) {
                Setup<Void, ?> calm = new Setup<>(
                        new Program<>(plan.withProgram(new ControlledProgram<>(control.id, plan.program()))));
                calm.workers = scenario.workers;
                new SimulatedJob<>(calm, 0, Sabotage.NONE).runToEnd();
                return control.computed();
            }
        }

        @Override
        public int batchSize(long round) {
            return 1;
        }

        @Override
        public Work<Void, Emitted<O>> simulated(SimulatedJob<Void, O> job) {
            KVProgram<O> program = plan.program();
            KVProgram<Emitted<O>> wrapped =
                    store -> program.run(ControlledProgram.view(store, Emitted.Output::new, () -> {}));
            return Access.workOf(job.<KVPlan<Emitted<O>>>copyOf(() -> plan.withProgram(wrapped)));
        }

        @Override
        public Ending<O> audit(
                List<List<Void>> lanes, ModelRows rows, Progress progress, List<Emitted<O>> emitted, int crashes) {
            return Audit.unchecked(rows, progress, emitted, crashes);
        }
    }
}
