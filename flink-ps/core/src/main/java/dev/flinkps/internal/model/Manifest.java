package dev.flinkps.internal.model;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.SealedJson;
import dev.flinkps.internal.hash.KeyHash;
import dev.flinkps.internal.tables.TableShape;
import dev.flinkps.metric.Epoch;
import dev.flinkps.metric.Metrics;
import dev.flinkps.metric.Progress;
import dev.flinkps.table.ParameterTable;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The content of {@code manifest.json}. A directory is a model from the moment that this file is there. */
public record Manifest(
        String format,
        int version,
        String run,
        String modelSha256,
        Map<String, String> properties,
        long rounds,
        long examples,
        Map<String, Total> metrics,
        List<EpochEntry> epochs,
        List<Table> tables) {
    public static final String FILE = "manifest.json";
    static final String FORMAT = "flink-ps-model";
    static final int VERSION = 2;
    private static final int MAX_BYTES = 64 << 20;

    public record Total(double sum, long count) {}

    public record EpochEntry(int number, long examples, Map<String, Total> metrics) {}

    /** The {@linkplain KeyHash#of hashes} of its keys lie from the lowest to the highest. */
    public record Part(String file, int rows, String sha256, long lowestHash, long highestHash) {
        /** Also keeps a manifest from naming files outside its directory. */
        static final Pattern FILE_NAME = Pattern.compile("parts/[\\w.-]+-[0-9a-f]{32}\\.safetensors");

        public Part {
            Check.that(FILE_NAME.matcher(file).matches(), "\"" + file + "\" is not the name of a part");
            Check.between("the row count of a part", rows, 1, Integer.MAX_VALUE);
        }
    }

    public record Table(
            String name, int width, int slots, String optimizer, List<Integer> tensorShape, List<Part> parts) {
        public Table {
            Check.that(!name.isEmpty(), "a table has no name");
            Check.between("the width", width, 1, ParameterTable.MAX_WIDTH);
            Check.between("the slot count", slots, 0, 16 * ParameterTable.MAX_WIDTH);
        }

        public TableShape shape() {
            return new TableShape(name, width, slots, 0, optimizer, 0, tensorShape, "", false, false);
        }

        public long rows() {
            return parts.stream().mapToLong(Part::rows).sum();
        }
    }

    static Manifest of(
            String run, String sha256, Map<String, String> properties, Progress progress, List<Table> tables) {
        List<EpochEntry> epochs = progress.recentEpochs().stream()
                .map(epoch -> new EpochEntry(epoch.number(), epoch.examples(), totalsOf(epoch.metrics())))
                .toList();
        return new Manifest(
                FORMAT,
                VERSION,
                run,
                sha256,
                new TreeMap<>(properties),
                progress.rounds(),
                progress.examples(),
                totalsOf(progress.metrics()),
                epochs,
                tables);
    }

    public Progress progress() {
        return new Progress(
                rounds,
                examples,
                metricsOf(metrics),
                epochs.stream()
                        .map(epoch -> new Epoch(epoch.number, epoch.examples, metricsOf(epoch.metrics)))
                        .toList());
    }

    private static Map<String, Total> totalsOf(Metrics metrics) {
        Map<String, Total> totals = new TreeMap<>();
        metrics.names().forEach(name -> totals.put(name, new Total(metrics.sum(name), metrics.count(name))));
        return totals;
    }

    private static Metrics metricsOf(Map<String, Total> totals) {
        Metrics metrics = Metrics.NONE;
        for (Map.Entry<String, Total> total : totals.entrySet()) {
            metrics = metrics.plus(total.getKey(), total.getValue().sum, total.getValue().count);
        }
        return metrics;
    }

    byte[] encode() throws IOException {
        return SealedJson.JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(SealedJson.of(this));
    }

    public static Manifest read(Folder folder) throws IOException {
        JsonNode json = readJson(folder);
        int version = json.path("version").asInt();
        if (version > VERSION) {
            throw new BadInputException(pathIn(folder) + " has format version " + version
                    + ", but this release reads up to version " + VERSION + ". Upgrade flink-ps.");
        }
        if (!SealedJson.isIntact(json)) {
            throw new BadInputException(pathIn(folder) + " is damaged, or was edited: its checksum is wrong.");
        }
        if (version == 1) {
            json.path("tables")
                    .findParents("file")
                    .forEach(part -> ((ObjectNode) part).put("lowest_hash", 0).put("highest_hash", KeyHash.HIGHEST));
        }
        try {
            return SealedJson.JSON.treeToValue(json, Manifest.class);
        } catch (JsonProcessingException e) {
            throw damaged(folder, e);
        }
    }

    private static String pathIn(Folder folder) {
        return folder.location() + "/" + FILE;
    }

    private static BadInputException damaged(Folder folder, JsonProcessingException cause) {
        // Jackson goes on with advice for programmers.
        String reason = cause.getOriginalMessage().replaceFirst("(?s)(: enable|; `|: maybe).*", "");
        return new BadInputException(pathIn(folder) + " is damaged: " + reason, cause);
    }

    /** Fails unless the file is there and is one of ours, of whatever version. */
    static JsonNode readJson(Folder folder) throws IOException {
        if (!folder.exists(FILE)) {
            throw new BadInputException(folder.location() + " is not a model: it has no " + FILE + ".");
        }
        String where = pathIn(folder);
        try (InputStream in = folder.open(FILE)) {
            byte[] bytes = in.readNBytes(MAX_BYTES + 1);
            if (bytes.length > MAX_BYTES) {
                throw new BadInputException(where + " is larger than the limit of 64 MiB.");
            }
            JsonNode json = SealedJson.JSON.readTree(bytes);
            if (!json.path("format").asText().equals(FORMAT)) {
                throw new BadInputException(where + " is not the manifest of a flink-ps model.");
            }
            return json;
        } catch (JsonProcessingException e) {
            throw damaged(folder, e);
        }
    }
}
