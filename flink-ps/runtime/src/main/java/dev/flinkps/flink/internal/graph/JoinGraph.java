package dev.flinkps.flink.internal.graph;

import dev.flinkps.data.BadInputException;
import dev.flinkps.data.Dataset;
import dev.flinkps.flink.internal.JoinBlock;
import dev.flinkps.flink.internal.SavedParts;
import dev.flinkps.flink.internal.WireType;
import dev.flinkps.flink.internal.job.JobRequirements;
import dev.flinkps.flink.internal.job.LoopSettings;
import dev.flinkps.flink.internal.job.Submission;
import dev.flinkps.flink.internal.jointraining.JoinHead;
import dev.flinkps.flink.internal.jointraining.JoinOwner;
import dev.flinkps.flink.internal.jointraining.JoinPartition;
import dev.flinkps.flink.internal.save.CommitOperator;
import dev.flinkps.flink.internal.save.ModelFiles;
import dev.flinkps.flink.internal.state.ShardKeys;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.tables.TableRules;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Merge;
import dev.flinkps.worker.JoinPlan;
import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Lays out training by join: owners send blocks to the partitions that use them, and gradients are reduced by block. */
public final class JoinGraph {
    private JoinGraph() {}

    public static <I> void build(
            StreamExecutionEnvironment env, Dataset<I> dataset, JoinPlan<I> plan, LoopSettings settings) {
        Check.between("the number of iterations", plan.iterations(), 1, Integer.MAX_VALUE);
        List<ParameterTable> tables = TableRules.listed(new ParameterTable[] {plan.weights(), plan.bias()});
        for (ParameterTable table : tables) {
            Check.that(
                    table.width() == 1
                            && table.sightingsToAdmit() == 1
                            && table.idleSeconds() == 0
                            && table.update().merge() == Merge.SUM,
                    "training by join needs rows of width 1 whose pushes add up, without admission or eviction, which "
                            + table.name() + " does not have");
        }
        Check.that(!settings.resetsSlots, "training by join cannot reset slots");
        if (settings.trace != null || settings.publishing != null) {
            throw new BadInputException(
                    "Training by join is neither recorded nor published. It is reproducible, and saves a model.");
        }
        JobRequirements.prepare(env, settings, plan);
        ModelFiles files = ModelFiles.check(new Submission(env, settings.runId), settings, tables);
        SingleOutputStreamOperator<JoinBlock> heads = LoopGraph.named(
                        LoopGraph.keepAlive(env, settings, settings.servers)
                                .transform("head", WireType.JOIN_BLOCK, new JoinHead(settings)),
                        settings,
                        "join-head",
                        settings.servers)
                .setBufferTimeout(1);
        heads.getTransformation().setCoLocationGroupKey(settings.name);
        SingleOutputStreamOperator<JoinBlock> partitions = LoopGraph.named(
                        heads.partitionCustom((Integer partition, int count) -> partition % count, JoinBlock::partition)
                                .transform(
                                        "partition", WireType.JOIN_BLOCK, new JoinPartition<>(dataset, plan, settings)),
                        settings,
                        "join-partition",
                        settings.workers)
                .setBufferTimeout(1);
        ShardKeys keys = new ShardKeys(settings.shards);
        SingleOutputStreamOperator<SavedParts> owners = LoopGraph.named(
                        partitions
                                .keyBy(block -> keys.of(block.block()), Types.INT)
                                .transform("owner", WireType.SAVED_PARTS, new JoinOwner(plan, settings, files)),
                        settings,
                        "join-owner",
                        settings.servers)
                .setMaxParallelism(settings.shards);
        owners.getTransformation().setCoLocationGroupKey(settings.name);
        LoopGraph.single(owners, new CommitOperator(settings.name, files), settings, "commit");
    }
}
