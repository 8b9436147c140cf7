package dev.flinkps.internal.publish;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.folder.SealedJson;
import dev.flinkps.metric.Progress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Says that a version is whole and will not be taken back. It is stored and sent as JSON. On its way to being that, it
 * describes one server's part.
 *
 * @param parent the number that it changes, or 0 for a full snapshot
 * @param cutMillis when it was cut, since 1970, or 0 if that is not known
 * @param files in a directory, those that hold its chunks
 * @param rollbackOf the version whose rows a rollback has copied, or 0
 */
public record Commit(
        String format,
        int version,
        String run,
        long life,
        long number,
        long parent,
        boolean heldBack,
        long rounds,
        long examples,
        long cutMillis,
        int chunks,
        long bytes,
        List<String> files,
        Map<String, String> properties,
        Ruling ruling,
        long rollbackOf) {
    static final String FORMAT = "flink-ps-version";
    static final int VERSION = 4;
    static final Pattern FILE = Pattern.compile("(?:chunks|rollbacks)/([0-9]{1,18})-[0-9a-f]{32}");

    public Commit {
        Check.that(number > parent && parent >= 0 && chunks >= 0, "its numbers are wrong");
        // This also keeps it from naming files outside its directory.
        files.forEach(file -> Check.that(FILE.matcher(file).matches(), "it names a file that is no chunk"));
    }

    public static Commit of(VersionId id, long parent, boolean heldBack, Progress progress, ChunkWriter content) {
        return new Commit(
                FORMAT,
                VERSION,
                "",
                id.life(),
                id.number(),
                parent,
                heldBack,
                progress.rounds(),
                progress.examples(),
                0,
                content.chunks(),
                content.bytes(),
                List.of(),
                Map.of(),
                Ruling.NONE,
                0);
    }

    public VersionId id() {
        return new VersionId(life, number);
    }

    public Commit withContent(long newParent, int newChunks, long newBytes, List<String> newFiles) {
        return new Commit(
                format,
                version,
                run,
                life,
                number,
                newParent,
                heldBack,
                rounds,
                examples,
                cutMillis,
                newChunks,
                newBytes,
                newFiles,
                properties,
                ruling,
                rollbackOf);
    }

    public Commit withRun(String newRun, Map<String, String> newProperties) {
        return withOrigin(newRun, cutMillis, newProperties);
    }

    public Commit cutAt(long millis) {
        return withOrigin(run, millis, properties);
    }

    private Commit withOrigin(String newRun, long millis, Map<String, String> newProperties) {
        return new Commit(
                format,
                version,
                newRun,
                life,
                number,
                parent,
                heldBack,
                rounds,
                examples,
                millis,
                chunks,
                bytes,
                files,
                newProperties,
                ruling,
                rollbackOf);
    }

    /** Adds what a gate has found. Any objection holds the version back. */
    public Commit ruled(Ruling more) {
        return as(id(), heldBack || !more.objections().isEmpty(), ruling.plus(more), rollbackOf);
    }

    /** As if no gate had seen it. */
    public Commit unruled() {
        return as(id(), false, Ruling.NONE, rollbackOf);
    }

    /** The same version under a later number, whatever held it back. It has no content yet. */
    Commit repeatedAs(VersionId id) {
        return withContent(0, 0, 0, List.of())
                .as(id, false, new Ruling(List.of(), ruling.figures(), Baseline.NONE), number);
    }

    private Commit as(VersionId id, boolean held, Ruling newRuling, long original) {
        return new Commit(
                format,
                version,
                run,
                id.life(),
                id.number(),
                parent,
                held,
                rounds,
                examples,
                cutMillis,
                chunks,
                bytes,
                files,
                properties,
                newRuling,
                original);
    }

    /** Why it was held back, if it was. */
    public List<String> reasons() {
        return heldBack && ruling.objections().isEmpty()
                ? List.of("an earlier release held it back, and recorded no reason")
                : ruling.objections().stream().map(Objection::reason).toList();
    }

    Commit plus(Commit part) {
        return withContent(
                        parent,
                        chunks + part.chunks,
                        bytes + part.bytes,
                        Stream.concat(files.stream(), part.files.stream()).toList())
                .ruled(part.ruling);
    }

    public byte[] encode() {
        try {
            return SealedJson.JSON.writeValueAsBytes(SealedJson.of(this));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Says that a later release wrote a commit. Unlike damage, that is no reason to go on without it. */
    public static final class OfLaterRelease extends BadInputException {
        private static final long serialVersionUID = 1L;

        OfLaterRelease(int version) {
            super("A commit has format version " + version + ", but this release reads up to version " + VERSION
                    + ". Upgrade flink-ps.");
        }
    }

    public static Commit decode(byte[] bytes) {
        try {
            JsonNode json = SealedJson.JSON.readTree(bytes);
            if (!json.path("format").asText().equals(FORMAT)) {
                throw new BadInputException("A commit is not a " + FORMAT + ".");
            }
            if (json.path("version").asInt() > VERSION) {
                throw new OfLaterRelease(json.path("version").asInt());
            }
            if (!SealedJson.isIntact(json)) {
                throw new BadInputException("A commit is damaged: its checksum is wrong.");
            }
            ((ObjectNode) json).put("cut_millis", json.path("cut_millis").asLong());
            if (json.path("version").asInt() < 3) {
                ((ObjectNode) json).put("rollback_of", 0).set("ruling", SealedJson.JSON.valueToTree(Ruling.NONE));
            }
            // Whatever is written from it has today's format.
            return SealedJson.JSON.treeToValue(((ObjectNode) json).put("version", VERSION), Commit.class);
        } catch (IOException e) {
            throw new BadInputException("A commit is damaged.", e);
        }
    }
}
