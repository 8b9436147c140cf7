package dev.flinkps.internal.publish;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.Check;
import dev.flinkps.internal.model.Manifest;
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
 * @param files in a directory, those that hold its chunks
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
        int chunks,
        long bytes,
        List<String> files,
        Map<String, String> properties) {
    static final String FORMAT = "flink-ps-version";
    static final int VERSION = 1;
    static final Pattern FILE = Pattern.compile("chunks/([0-9]{1,18})-[0-9a-f]{32}");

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
                content.chunks(),
                content.bytes(),
                List.of(),
                Map.of());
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
                newChunks,
                newBytes,
                newFiles,
                properties);
    }

    public Commit withRun(String newRun, Map<String, String> newProperties) {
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
                chunks,
                bytes,
                files,
                newProperties);
    }

    Commit plus(Commit part) {
        return withContent(
                parent,
                chunks + part.chunks,
                bytes + part.bytes,
                Stream.concat(files.stream(), part.files.stream()).toList());
    }

    public byte[] encode() {
        try {
            return Manifest.JSON.writeValueAsBytes(this);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static Commit decode(byte[] bytes) {
        try {
            JsonNode json = Manifest.JSON.readTree(bytes);
            if (!json.path("format").asText().equals(FORMAT)
                    || json.path("version").asInt() != VERSION) {
                throw new BadInputException("A commit is not a " + FORMAT + " of format version " + VERSION
                        + ", which this release reads.");
            }
            return Manifest.JSON.treeToValue(json, Commit.class);
        } catch (IOException e) {
            throw new BadInputException("A commit is damaged.", e);
        }
    }
}
