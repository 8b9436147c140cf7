package dev.flinkps.internal.server.cut;

import dev.flinkps.internal.protocol.Cut;
import dev.flinkps.internal.protocol.ServerPlan;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.ChunkWriter;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Committer;
import dev.flinkps.internal.publish.Ruling;
import dev.flinkps.internal.publish.VersionId;
import dev.flinkps.internal.settings.CutRule;
import dev.flinkps.internal.shards.RunTotals;
import dev.flinkps.internal.shards.ServerTables;
import dev.flinkps.internal.store.TableShard;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One server's part in publishing: writes its rows of each cut, and on server 0 also keeps the schedule. */
public final class Publisher {
    /** Where versions go. */
    public interface Out {
        void chunk(Chunk chunk);

        /** Follows the server's last chunk of a version. */
        void part(Committer.Part part);

        /** The highest number that a rollback is known to have taken. The next version gets a higher one. */
        default long takenNumber() {
            return 0;
        }

        /** The newest version whose change an operator is known to have accepted, or 0. */
        default long acceptedNumber() {
            return 0;
        }

        /** Whether rows go out with their slots, which only a warm start from a directory needs. */
        default boolean keepsSlots() {
            return false;
        }
    }

    /**
     * What a host chooses.
     *
     * @param life random, and new after each restore
     * @param usedNumbers the highest that a destination already has
     * @param afterRestore whether to publish at once after a restore, which a program cannot
     */
    public record Setup(CutRule rule, long life, long usedNumbers, boolean afterRestore, Out out) {}

    public final @Nullable CutSchedule schedule;
    private final ServerTables tables;
    private final RunTotals totals;
    private final Out out;
    private final Set<String> halved;

    public Publisher(Setup setup, ServerPlan plan, ServerTables tables, RunTotals totals, long closed) {
        this.tables = tables;
        this.totals = totals;
        out = setup.out;
        halved = setup.rule.halved();
        totals.lastVersion = Math.max(totals.lastVersion, setup.usedNumbers);
        schedule = tables.server() == 0
                ? new CutSchedule(
                        setup.rule,
                        setup.life,
                        plan.consistency().isSynchronous(),
                        totals,
                        closed,
                        setup.afterRestore && closed > 0,
                        out)
                : null;
    }

    private Chunk.Slots slotsOf(TableShard table) {
        return out.keepsSlots()
                ? new Chunk.Slots(
                        table.table().update().savedSlots(table.shape().width()),
                        table.shape().optimizer())
                : Chunk.Slots.NONE;
    }

    public void write(Cut cut) {
        VersionId id = new VersionId(cut.life(), cut.number());
        ChunkWriter writer = new ChunkWriter(id, tables.server(), out::chunk);
        for (TableShard table : tables.all()) {
            table.publish(
                    cut.parent() == 0,
                    writer.rows(
                            table.shape().name(),
                            table.shape().width(),
                            slotsOf(table),
                            halved.contains(table.shape().name())),
                    writer.rows(table.shape().name(), 0));
        }
        writer.finish();
        Commit part = Commit.of(id, cut.parent(), false, totals.progress(), writer)
                .ruled(schedule == null ? Ruling.NONE : schedule.rule(cut.number()));
        out.part(new Committer.Part(tables.server(), tables.sharding().servers(), part));
    }
}
