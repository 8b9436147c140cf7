package dev.flinkps.statefun;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.publish.VersionId;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.statefun.sdk.java.Context;
import org.apache.flink.statefun.sdk.java.message.Message;

/** Holds its rows of the version that is served, and beside them those of versions that wait for their commit. */
final class VersionShard implements Wire.Handler {
    static final int READ = 0;
    static final int STAGE = 1;
    static final int SERVE = 2;
    static final int DROP = 3;
    /** Puts what is staged for a version that was held back under what is staged for the next. */
    static final int FOLD = 4;

    private static final int MAX_STAGED_BYTES = 8 * Wire.MAX_SHARD_BYTES;

    private static final class Held {
        /** The highest version of which it has dropped staged rows. */
        long lost;

        long version;
        String error = "";
        TableRows rows = new TableRows();
        final Map<VersionId, TableRows> staged = new LinkedHashMap<>();

        static Held read(WireReader in) {
            Held held = new Held();
            held.version = in.number();
            held.error = in.text();
            held.lost = in.number();
            held.rows = TableRows.read(in);
            held.staged.putAll(in.map(() -> readId(in), () -> TableRows.read(in)));
            return held;
        }

        WireWriter write() {
            WireWriter out =
                    rows.write(Wire.writer().number(version).text(error).number(lost));
            return out.list(staged.entrySet(), entry -> entry.getValue().write(writeId(out, entry.getKey())));
        }
    }

    static WireWriter writeId(WireWriter out, VersionId id) {
        return out.number(id.life()).number(id.number());
    }

    static VersionId readId(WireReader in) {
        return new VersionId(in.number(), in.number());
    }

    @Override
    public void onExternal(Context context, Message message) {
        throw new BadInputException("Send requests to flinkps/predict.");
    }

    @Override
    public void onInternal(Context context, WireReader message) {
        Held held = Wire.state(context).map(Held::read).orElseGet(Held::new);
        int kind = message.integer();
        if (kind == READ) {
            long request = message.number();
            TableRows found = new TableRows();
            TableRows.read(message).forEach((table, key, none) -> found.put(table, key, held.rows.get(table, key)));
            new Answer(request, held.error, held.version, found).sendToCaller(context);
            return;
        }
        if (kind == STAGE) {
            TableRows staged = held.staged.computeIfAbsent(readId(message), unused -> new TableRows());
            TableRows.read(message).forEach(staged::put);
        } else if (kind == FOLD) {
            List<VersionId> ids = message.list(() -> readId(message));
            TableRows both = Objects.requireNonNullElseGet(held.staged.remove(ids.get(0)), TableRows::new);
            held.staged.getOrDefault(ids.get(1), new TableRows()).forEach(both::put);
            held.staged.put(ids.get(1), both);
            held.lost = ids.get(0).number() <= held.lost
                    ? Math.max(held.lost, ids.get(1).number())
                    : held.lost;
        } else if (kind == DROP) {
            message.list(() -> readId(message)).forEach(held.staged::remove);
        } else {
            serve(
                    context,
                    held,
                    message.flag(),
                    message.list(() -> readId(message)).get(0));
        }
        if (held.write().size() > MAX_STAGED_BYTES) {
            // State that no call could carry would fail the runtime.
            held.staged.keySet().forEach(id -> held.lost = Math.max(held.lost, id.number()));
            held.staged.clear();
        }
        Wire.setState(context, held.write());
    }

    private static void serve(Context context, Held held, boolean full, VersionId version) {
        if (full) {
            held.rows = new TableRows();
            held.error = "";
        }
        held.rows.update(held.staged.getOrDefault(version, new TableRows()));
        held.version = version.number();
        held.staged.keySet().removeIf(id -> id.number() <= held.version);
        if (version.number() <= held.lost || held.rows.write(new WireWriter()).size() > Wire.MAX_SHARD_BYTES) {
            held.rows = new TableRows();
            held.error = "Shard " + context.self().id()
                    + " has passed its limit of 4 MiB, or of 32 MiB with versions that wait. Serve with more shards.";
        }
    }
}
