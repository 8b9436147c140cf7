package dev.flinkps.statefun;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.VersionId;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.statefun.sdk.java.Address;
import org.apache.flink.statefun.sdk.java.Context;
import org.apache.flink.statefun.sdk.java.message.Message;

/**
 * Takes the records of a topic of versions in order. It sends each chunk's rows ahead to their shards, and once a version
 * is whole tells all shards to serve it. Messages between two functions keep their order, so no shard lacks a row then.
 */
record VersionsFunction(Settings settings) implements Wire.Handler {
    private static final class Feed {
        /** Shards of another count are empty, and need a full version. */
        int shards;

        VersionId head = new VersionId(0, 0);
        /** Whether the head was held back. The shards then have all since the last that was served, staged under its id. */
        boolean held;
        /** Whether that starts with a full version. */
        boolean full;

        final Map<VersionId, Set<Long>> chunks = new LinkedHashMap<>();

        static Feed read(WireReader in) {
            Feed feed = new Feed();
            feed.head = VersionShard.readId(in);
            feed.shards = in.integer();
            feed.held = in.flag();
            feed.full = in.flag();

            feed.chunks.putAll(in.map(() -> VersionShard.readId(in), () -> new HashSet<>(in.list(in::number))));
            return feed;
        }

        WireWriter write() {
            WireWriter out = VersionShard.writeId(Wire.writer(), head);
            out.number(shards).flag(held).flag(full);
            return out.list(
                    chunks.entrySet(),
                    entry -> VersionShard.writeId(out, entry.getKey()).list(entry.getValue(), out::number));
        }
    }

    @Override
    public void onInternal(Context context, WireReader message) {}

    @Override
    public void onExternal(Context context, Message message) {
        if (!context.self().id().equals("versions")) {
            throw new BadInputException("The records of a version have the key \"versions\".");
        }
        Feed feed = Wire.state(context)
                .map(Feed::read)
                .filter(stored -> stored.shards == settings.shards())
                .orElseGet(Feed::new);
        feed.shards = settings.shards();
        byte[] record = message.rawValue().toByteArray();
        if (Chunk.isChunk(record)) {
            stage(context, feed, Chunk.verified(record));
        } else {
            commit(context, feed, Commit.decode(record));
        }
        Wire.setState(context, feed.write());
    }

    private void stage(Context context, Feed feed, Chunk chunk) {
        if (chunk.id().number() <= feed.head.number()
                || !feed.chunks
                        .computeIfAbsent(chunk.id(), unused -> new HashSet<>())
                        .add(chunk.place())) {
            return;
        }

        TableRows rows = new TableRows();
        chunk.forEachRow((key, values) -> rows.put(chunk.table(), key, values));
        stage(context, chunk.id(), rows);
    }

    private void stage(Context context, VersionId id, TableRows rows) {
        settings.byShard(rows)
                .forEach((shard, part) -> context.send(Wire.message(
                        new Address(Wire.VERSION_SHARD, shard),
                        part.write(VersionShard.writeId(Wire.writer().number(VersionShard.STAGE), id)))));
    }

    private void commit(Context context, Feed feed, Commit commit) {
        if (commit.number() <= feed.head.number()) {
            return;
        }
        boolean whole = feed.chunks.getOrDefault(commit.id(), Set.of()).size() == commit.chunks()
                && (commit.parent() == 0 || feed.head.equals(new VersionId(commit.life(), commit.parent())));
        feed.chunks.keySet().removeIf(id -> id.number() <= commit.number());
        try {
            // It throws if no scorer fits the version.
            var unused = settings.scorers().apply(commit.properties());
            if (!whole) {
                throw new BadInputException(
                        "Version " + commit.number() + " lacks a chunk, or the version before it, and is not served.");
            }
        } catch (BadInputException e) {
            System.getLogger(VersionsFunction.class.getName()).log(System.Logger.Level.WARNING, e.getMessage());
            Wire.reply(context, Optional.empty(), Wire.error(e));
            broadcast(context, Wire.writer().number(VersionShard.DROP), List.of(commit.id()));
            return;
        }
        stage(context, commit.id(), VersionProperties.asRows(commit.properties()));
        if (feed.held) {
            broadcast(
                    context,
                    Wire.writer().number(commit.parent() == 0 ? VersionShard.DROP : VersionShard.FOLD),
                    commit.parent() == 0 ? List.of(feed.head) : List.of(feed.head, commit.id()));
        }
        feed.full = commit.parent() == 0 || (feed.held && feed.full);
        feed.held = commit.heldBack();
        feed.head = commit.id();
        if (!feed.held) {
            broadcast(context, Wire.writer().number(VersionShard.SERVE).flag(feed.full), List.of(commit.id()));
        }
    }

    private void broadcast(Context context, WireWriter message, List<VersionId> ids) {
        message.list(ids, id -> VersionShard.writeId(message, id));
        for (int shard = 0; shard < settings.shards(); shard++) {
            context.send(Wire.message(new Address(Wire.VERSION_SHARD, settings.idOf(shard)), message));
        }
    }
}
