package dev.flinkps.internal.folder;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.check.Check;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import it.unimi.dsi.fastutil.longs.LongSet;
import it.unimi.dsi.fastutil.longs.LongSets;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * The keys whose rows a folder must never have again, by table. Each request is a file of its own that never changes, so writers need no lock, and a
 * look at the names shows whether there is news. Any number of threads may ask, while one at a time {@linkplain #refresh refreshes} it.
 */
public final class Forgotten {
    /** Stands for the tables of bytes beside a model. No table of floats has such a name. */
    public static final String LOOKUPS = "(lookups)";

    public static final int MOST_KEYS_IN_A_REQUEST = 1_000_000;

    private static final String FOLDER = "forgotten";
    private static final Pattern FILE = Pattern.compile(FOLDER + "/[0-9a-f]{32}\\.json");
    private static final String FORMAT = "flink-ps-forgotten";
    private static final int VERSION = 1;
    private static final int MOST_BYTES = 32 << 20;

    /** The content of a file. */
    record Request(String format, int version, Map<String, long[]> keys) {}

    private final List<Folder> folders;
    private final Set<String> read = new HashSet<>();
    private volatile Map<String, LongSet> keys = Map.of();
    private volatile int requests;

    /** It knows nothing until it is refreshed. */
    public Forgotten(List<Folder> folders) {
        this.folders = folders;
    }

    public static Forgotten in(Folder folder) throws IOException {
        Forgotten forgotten = new Forgotten(List.of(folder));
        var unused = forgotten.refresh();
        return forgotten;
    }

    /** The same keys give the same file, so a request that is repeated adds nothing. */
    public static void add(Folder folder, Map<String, long[]> keys) throws IOException {
        Map<String, long[]> sorted = new TreeMap<>();
        keys.forEach((table, own) ->
                sorted.put(table, Arrays.stream(own).distinct().sorted().toArray()));
        Check.between(
                "the keys to forget at once",
                sorted.values().stream().mapToInt(own -> own.length).sum(),
                1,
                MOST_KEYS_IN_A_REQUEST);
        byte[] content = SealedJson.JSON.writeValueAsBytes(SealedJson.of(new Request(FORMAT, VERSION, sorted)));
        folder.replace(FOLDER + "/" + UUID.nameUUIDFromBytes(content).toString().replace("-", "") + ".json", content);
    }

    /** Gives one folder the requests that another has. */
    public static void copy(Folder from, Folder to) throws IOException {
        Set<String> there = Set.copyOf(filesIn(to));
        for (String file : filesIn(from)) {
            if (!there.contains(file)) {
                try (InputStream in = from.open(file)) {
                    to.replace(file, in.readNBytes(MOST_BYTES));
                }
            }
        }
    }

    private static List<String> filesIn(Folder folder) throws IOException {
        return folder.list(FOLDER).stream().filter(FILE.asMatchPredicate()).toList();
    }

    /** Reads the requests that have come, and says whether there were any. */
    public synchronized boolean refresh() throws IOException {
        Map<String, Request> news = new HashMap<>();
        for (Folder folder : folders) {
            for (String file : filesIn(folder)) {
                if (!read.contains(file)) {
                    news.put(file, requestIn(folder, file));
                }
            }
        }
        if (news.isEmpty()) {
            return false;
        }
        Map<String, LongSet> more = new HashMap<>();
        keys.forEach((table, own) -> more.put(table, new LongOpenHashSet(own)));
        news.values()
                .forEach(request -> request.keys.forEach(
                        (table, own) -> more.computeIfAbsent(table, unused -> new LongOpenHashSet())
                                .addAll(LongArrayList.wrap(own))));
        read.addAll(news.keySet());
        keys = more;
        requests = read.size();
        return true;
    }

    private static Request requestIn(Folder folder, String file) throws IOException {
        String where = folder.location() + "/" + file;
        try (InputStream in = folder.open(file)) {
            JsonNode json = SealedJson.JSON.readTree(in.readNBytes(MOST_BYTES));
            if (json.path("version").asInt() > VERSION) {
                throw new BadInputException(where + " is from a later release. Upgrade flink-ps.");
            }
            if (!json.has("checksum") || !SealedJson.isIntact(json)) {
                throw new BadInputException(where + " is damaged: its checksum is wrong.");
            }
            return SealedJson.JSON.treeToValue(json, Request.class);
        } catch (JsonProcessingException e) {
            throw new BadInputException(where + " is damaged.", e);
        }
    }

    /** It rises when keys are added, and only after {@link #keysOf} has them. */
    public int requests() {
        return requests;
    }

    /** The set never changes. */
    public LongSet keysOf(String table) {
        return keys.getOrDefault(table, LongSets.EMPTY_SET);
    }
}
