package dev.flinkps.ml.learn;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.data.Dataset;
import dev.flinkps.harness.Outcome;
import dev.flinkps.harness.Scenario;
import dev.flinkps.harness.SeedTest;
import dev.flinkps.metric.Epoch;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.formulas.Formula;
import dev.flinkps.ml.internal.formulas.Weights;
import dev.flinkps.ml.internal.training.FormulaWorker;
import dev.flinkps.ml.internal.updates.Revertible;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.Publishing;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Updates;
import dev.flinkps.worker.Consistency;
import dev.flinkps.worker.Rows;
import dev.flinkps.worker.TrainingPlan;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BestEpochTest {
    private static final List<SparseExample> LOG = Logs.clicks(100, 2, 8, 1, 1);
    private static final int LEARNED = 40;
    private static final Dataset<SparseExample> DATA = Logs.dealt(LOG.subList(0, LEARNED), 2)
            .shuffled(7)
            .followedBy(Logs.dealt(
                    LOG.stream().skip(LEARNED).map(SparseExample::asHeldOut).toList(), 2));
    private static final Learner OVERFITS =
            Learner.of(ModelKind.LOGISTIC).withDamping(Learner.USUAL_DAMPING).withRate(0.3);

    private static Scenario<SparseExample, ScoredBatch> scenario(Learner learner, int epochs) {
        return Scenario.of(learner.plan().withBatchSize(4).withEpochs(epochs), DATA);
    }

    private static Outcome<ScoredBatch> train(Learner learner, int epochs) {
        return scenario(learner, epochs).start(0).run();
    }

    /** Counting from 1. */
    private static int bestEpoch(Outcome<ScoredBatch> run) {
        return Learner.bestEpoch(run.progress()).orElseThrow().number() + 1;
    }

    /** This log has no fields. {@link ModelContractTest} runs the models that need them. */
    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.MATCH_NONE,
            names = {"FFM.*", "TWO_TOWER"})
    void theModelHasTheBitsOfARunThatEndsAtTheBestEpoch(ModelKind kind) {
        Learner learner = Learner.of(kind).withRate(0.5);
        Outcome<ScoredBatch> run = train(learner.withPatience(3), 50);
        assertThat(run.progress().epochs()).isEqualTo(bestEpoch(run) + 3);
        assertThat(run.modelSha256()).isEqualTo(train(learner, bestEpoch(run)).modelSha256());
    }

    @Test
    void neitherHeldOutExamplesNorTheClosingPassAreCounted() {
        Outcome<ScoredBatch> run = train(OVERFITS.withPatience(2), 50);
        assertThat(run.progress().recentEpochs())
                .map(Epoch::examples)
                .hasSize(bestEpoch(run) + 2)
                .containsOnly((long) LEARNED);
        assertThat(run.progress().examples())
                .isEqualTo((long) LEARNED * run.progress().epochs());
    }

    @Test
    void theLimitOfEpochsAlsoLeavesTheBestAndNeedsNoClosingPassIfThatIsTheLast() {
        Outcome<ScoredBatch> patient = train(OVERFITS.withPatience(5), 50);
        int best = bestEpoch(patient);
        assertThat(best).isGreaterThan(1);
        assertThat(train(OVERFITS.withPatience(5), best + 1).modelSha256()).isEqualTo(patient.modelSha256());
        Outcome<ScoredBatch> exact = train(OVERFITS.withPatience(5), best);
        assertThat(exact.modelSha256()).isEqualTo(patient.modelSha256());
        assertThat(exact.progress().examplesRead()).isEqualTo((long) best * LOG.size());
    }

    @Test
    void theLastVersionIsOfTheBestEpoch() {
        Outcome<ScoredBatch> run = scenario(OVERFITS.withPatience(2), 50)
                .withPublishing(Publishing.everyEpochs(1))
                .start(0)
                .run();
        ModelVersion last = run.versions().get(run.versions().size() - 1);
        assertThat(last.value("bias", 0, 0)).isEqualTo(run.row("bias", 0)[0]);
        assertThat(last.examples()).isEqualTo(run.progress().examples());
    }

    @SeedTest
    void crashesChangeNoBit(long seed) {
        Scenario<SparseExample, ScoredBatch> scenario = scenario(OVERFITS.withPatience(2), 50);
        Outcome<ScoredBatch> calm = scenario.start(0).run();
        Outcome<ScoredBatch> shaken = scenario.withRandomFaults().start(seed).run();
        assertThat(shaken.modelSha256()).isEqualTo(calm.modelSha256());
        assertThat(shaken.progress().examples()).isEqualTo(calm.progress().examples());
    }

    /** Rescaling changes the batches, so the rows count their examples instead: each must end with those of the best epoch. */
    @SeedTest
    void rescalingLeavesEveryRowAtTheSameEpoch(long seed) {
        Formula counting = new Counting(Stream.of(Formula.WEIGHTS, Formula.BIAS)
                .map(name -> ParameterTable.sparse(name, 1).updatedBy(new Revertible(Updates.add())))
                .toList());
        TrainingPlan<SparseExample, ScoredBatch> plan = OVERFITS.withPatience(2)
                .plan()
                .withWorker(
                        new FormulaWorker<ScoredBatch>(ModelKind.LINEAR.head(), counting, null, true, 1, false, 0),
                        counting.tables().toArray(ParameterTable[]::new))
                .withBatchSize(4)
                .withEpochs(50)
                .withConsistency(seed % 2 == 0 ? Consistency.synchronous() : Consistency.async());
        Outcome<ScoredBatch> run = Scenario.of(plan, DATA)
                .withRandomFaultsAndRescaling()
                .start(seed)
                .run();
        assertThat(run.progress().epochs()).isEqualTo(bestEpoch(run) + 2);
        assertThat(run.row("bias", 0)).containsExactly(LEARNED * bestEpoch(run));
        run.rows("weights")
                .forEach((key, row) -> assertThat((long) row[0])
                        .isEqualTo(bestEpoch(run)
                                * LOG.stream()
                                        .limit(LEARNED)
                                        .filter(example -> example.key(0) == key || example.key(1) == key)
                                        .count()));
    }

    /** Adds 1 to each row of an example. Its loss is lowest at about the third epoch. */
    private record Counting(@Override List<ParameterTable> tables) implements Formula, Formula.TwoSteps {
        @Override
        public Pass open() {
            return this;
        }

        @Override
        public double[][] score(ColumnBatch batch, Rows[] rows) {
            return batch.examples().stream()
                    .map(example -> new double[] {rows[1].value(0, 0)})
                    .toArray(double[][]::new);
        }

        @Override
        public double prediction(double[] scores) {
            return scores[0];
        }

        @Override
        public double loss(double[] scores, float label) {
            return Math.abs(scores[0] - 3 * LEARNED);
        }

        @Override
        public void push(ColumnBatch batch, Rows[] rows, double[][] scores, float labelSize) {
            Weights.pushToLearned(batch, rows[0], 0, 1);
            batch.examples().stream().filter(SparseExample::isLearned).forEach(example -> rows[1].push(0, 0, 1));
        }
    }
}
