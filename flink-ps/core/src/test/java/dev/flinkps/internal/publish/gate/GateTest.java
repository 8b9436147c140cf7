package dev.flinkps.internal.publish.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.internal.publish.ChunkWriter;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Committer;
import dev.flinkps.internal.publish.Objection;
import dev.flinkps.internal.publish.Ruling;
import dev.flinkps.internal.publish.VersionId;
import dev.flinkps.internal.store.RowVisitor;
import dev.flinkps.metric.Progress;
import dev.flinkps.publish.Gate;
import dev.flinkps.publish.Judge;
import dev.flinkps.publish.ModelView;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.worker.Request;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class GateTest {
    private static final ParameterTable TABLE = ParameterTable.sparse("w", 1);

    /** Takes the value of one key for the loss, and asks for key 1. */
    private record ValueOf(long key, @Override String fingerprint) implements Judge {
        @Override
        public void request(Request request) {
            request.pull(TABLE, 1);
        }

        @Override
        public Map<String, Double> measure(ModelView version) {
            return Map.of(LOSS, (double) version.value("w", key, 0));
        }
    }

    private static final Gate GATE = Gate.of(new ValueOf(1, "data"));

    /** A judge and a committer, wired as in a job with two servers. */
    private static final class Job {
        final GateRows rows;
        final Examiner examiner;
        final Referee referee;
        final Committer committer;
        long number;
        long bytesJudged;

        Job(Gate gate) {
            rows = new GateRows(gate.judge());
            examiner = new Examiner(gate, rows);
            referee = new Referee(gate);
            committer = new Committer(1, referee::rule);
        }

        /** Server 1 has key 1, and server 0 has 100,000 others. */
        Commit publish(float loss, Ruling ofTraining) {
            VersionId id = new VersionId(7, ++number);
            for (int server = 0; server < 2; server++) {
                ChunkWriter writer = new ChunkWriter(id, server, chunk -> {
                    bytesJudged += rows.thin(chunk).bytes().length;
                    examiner.add(rows.thin(chunk));
                });
                RowVisitor table = writer.rows("w", 1);
                (server == 0 ? LongStream.range(2, 100_002) : LongStream.of(1))
                        .forEach(key -> table.visit(key, new float[] {loss}));
                writer.finish();
                Committer.Part part = new Committer.Part(
                        server,
                        2,
                        Commit.of(id, number - 1, false, Progress.NONE, writer)
                                .ruled(server == 0 ? ofTraining : Ruling.NONE));
                committer.add(part);
                assertThat(committer.releaseAll())
                        .as("commits before the judge has spoken")
                        .isEmpty();
                examiner.add(part).ifPresent(committer::add);
            }
            return Commit.decode(committer.releaseAll().get(0).encode());
        }

        List<String> reasons(float loss) {
            return publish(loss, Ruling.NONE).reasons();
        }
    }

    @Test
    void smallStepsDownDoNotAddUp() {
        Job job = new Job(GATE);
        assertThat(Stream.of(2f, 1f, 1.03f, 1.06f, 1.09f, 1.04f).map(job::reasons))
                .containsExactly(
                        List.of(),
                        List.of(),
                        List.of(),
                        List.of("loss on the gate's data is 1.06, more than 5% above the 1 of version 2"),
                        List.of("loss on the gate's data is 1.09, more than 5% above the 1 of version 2"),
                        List.of());
    }

    @Test
    void theToleranceCanBeChosen() {
        Job job = new Job(GATE.withTolerance(0.5));
        assertThat(Stream.of(1f, 1.5f, 1.51f).map(job::reasons)).map(List::size).containsExactly(0, 0, 1);
    }

    @Test
    void aVersionThatIsHeldBackSetsNoBaseline() {
        Job job = new Job(GATE.withLimits(Judge.LOSS, 0.1, 3));
        assertThat(job.reasons(4)).containsExactly("loss on the gate's data is 4, above the limit of 3");
        assertThat(job.reasons(0.002f)).containsExactly("loss on the gate's data is 0.002, below the limit of 0.1");
        assertThat(job.publish(1, Ruling.against(Objection.Cause.LIMIT, "training"))
                        .reasons())
                .containsExactly("training");
        assertThat(job.reasons(2)).isEmpty();
    }

    @Test
    void aGateThatCannotJudgePassesNothing() {
        assertThat(new Job(GATE).reasons(Float.NaN)).containsExactly("loss on the gate's data is NaN");
        assertThat(new Job(GATE).reasons(Float.NEGATIVE_INFINITY))
                .containsExactly("loss on the gate's data is -Infinity");
        assertThat(new Job(GATE.withLimits("mean", 0, 1)).reasons(1))
                .containsExactly("the judge gives no mean, only [loss]");
        assertThat(new Job(Gate.of(new ValueOf(2, "data"))).reasons(1))
                .containsExactly("the judge has failed: It reads key 2 of table w, which it has not requested.");
    }

    @Test
    void theJudgeGetsOnlyItsRows() {
        Job job = new Job(GATE);
        assertThat(job.publish(1, Ruling.NONE).bytes()).isGreaterThan(1_200_000);
        assertThat(job.bytesJudged).isLessThan(300);
    }

    @Test
    void rowsPastTheLimitAreRefused() {
        Judge greedy = new Judge() {
            @Override
            public void request(Request request) {
                request.pull(
                        ParameterTable.sparse("wide", 1024),
                        LongStream.range(0, 65_536).toArray());
            }

            @Override
            public Map<String, Double> measure(ModelView version) {
                return Map.of();
            }

            @Override
            public String fingerprint() {
                return "";
            }
        };
        assertThatThrownBy(() -> new GateRows(greedy)).hasMessageContaining("more than 256 MiB");
    }

    @Test
    void theBaselineSurvivesInTheLedgerAndCountsOnlyForItsData() {
        Job before = new Job(GATE);
        Ledger ledger = Ledger.EMPTY
                .plus(before.publish(1, Ruling.NONE))
                .plus(before.publish(2, Ruling.NONE))
                .with(before.referee.best());
        Ledger restored = Ledger.decode(ledger.encode());
        assertThat(restored).isEqualTo(ledger);
        assertThat(restored.heldBackBy()).isEqualTo(Map.of(Objection.Cause.WORSE, 1L));
        Job same = new Job(GATE);
        same.referee.recall(restored.best());
        assertThat(same.reasons(2)).hasSize(1);
        Job other = new Job(Gate.of(new ValueOf(1, "other data")));
        other.referee.recall(restored.best());
        assertThat(other.reasons(2)).isEmpty();
    }
}
