package dev.flinkps.flink;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.score.VersionSource;
import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.Poller;
import dev.flinkps.model.Model;
import dev.flinkps.publish.LookupTable;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The newest model at a location, for a service: a saved model, which is opened again when it is replaced, or the versions that a job
 * publishes to a folder or a topic. The model may be larger than the heap. Any number of threads may call {@link #current}, which
 * never blocks. What cannot be read leaves the model before it serving, and is logged and counted.
 */
public final class LiveModel implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(LiveModel.class);
    private static final int POLL_MILLIS = 1000;
    private static final int HASH_DIGITS = 12;

    /**
     * One state of the model, which never changes.
     *
     * @param version the number of a published version, or the first 12 digits of a saved model's hash
     */
    public record Snapshot(String version, Map<String, String> properties, ModelView values) {}

    private final Assembler<ModelVersion> assembler = Access.assembler(Assembler.NEWEST);
    private final AtomicLong unreadable = new AtomicLong();
    private final List<AutoCloseable> followers = new ArrayList<>();
    private volatile @Nullable Snapshot saved;
    private volatile @Nullable Snapshot published;

    private final Map<String, LookupTable> lookups = new ConcurrentHashMap<>();
    private final Beside beside;

    private interface Beside {
        LookupTable follow(String name) throws IOException;
    }

    private LiveModel(Beside beside) {
        this.beside = beside;
    }

    /**
     * Loads what the folder holds now, on any of Flink's file systems, and looks for news each second. A saved model goes before versions.
     *
     * @throws BadInputException if a saved model is damaged
     */
    public static LiveModel at(String folder) throws IOException {
        LiveModel live = new LiveModel(name -> Lookups.following(folder + "/" + name));
        live.openSaved(folder);
        if (live.saved == null) {
            live.followers.add(new VersionSource.Directory(folder, Assembler.NEWEST).follow(live.assembler));
        }
        live.followers.add(new Poller(folder, () -> live.lookForSaved(folder), POLL_MILLIS, live::report));
        return live;
    }

    /** Has no model until it has read the topic's newest version. */
    public static LiveModel of(KafkaTopic topic) {
        LiveModel live = new LiveModel(name -> Lookups.following(topic.named(topic.name() + "-" + name)));
        live.followers.add(new VersionSource.Topic(topic.address(), Assembler.NEWEST).follow(live.assembler));
        return live;
    }

    private void openSaved(String folder) throws IOException {
        if (Models.exists(folder)) {
            Model model = Models.open(folder);
            String hash = model.sha256().substring(0, HASH_DIGITS);
            Snapshot before = saved;
            if (before == null || !before.version.equals(hash) || !before.properties.equals(model.properties())) {
                saved = new Snapshot(hash, model.properties(), model.fittingView());
            }
        }
    }

    private void lookForSaved(String folder) {
        try {
            if (assembler.current().isEmpty()) {
                openSaved(folder);
            }
        } catch (IOException | BadInputException e) {
            if (!Thread.currentThread().isInterrupted()) {
                report("The model in " + folder + " cannot be read: " + e.getMessage());
            }
        }
    }

    private void report(String problem) {
        unreadable.incrementAndGet();
        LOG.warn("{}", problem);
    }

    /** Empty until there is a model. It is the same object for as long as the model is the same. Use one for a whole answer. */
    @SuppressWarnings("ReferenceEquality") // A version is loaded once.
    public Optional<Snapshot> current() {
        ModelVersion version = assembler.current().orElse(null);
        if (version == null) {
            return Optional.ofNullable(saved);
        }
        Snapshot known = published;
        if (known == null || known.values != version) {
            known = new Snapshot(String.valueOf(version.number()), version.properties(), version);
            published = known;
        }
        return Optional.of(known);
    }

    /**
     * Follows the lookup table of this name beside the model, until this is closed. That is in a subfolder, or in the topic whose name is the
     * model's with a hyphen and this.
     */
    public LookupTable lookups(String name) {
        return lookups.computeIfAbsent(name, unused -> {
            try {
                return beside.follow(name);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    /** How often a model, a version or a lookup table was damaged or could not be read. */
    public long problems() {
        return assembler.problems()
                + unreadable.get()
                + lookups.values().stream().mapToLong(LookupTable::problems).sum();
    }

    @Override
    public void close() {
        IOUtils.closeAllQuietly(followers);
        IOUtils.closeAllQuietly(lookups.values());
    }
}
