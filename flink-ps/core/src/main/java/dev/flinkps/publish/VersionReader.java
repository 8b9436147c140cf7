package dev.flinkps.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.LocalFolder;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.DirectoryFollower;
import dev.flinkps.internal.publish.Poller;
import dev.flinkps.internal.publish.VersionDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * Follows the newest published version, without Flink. Any number of threads may call {@link #current}, which
 * never blocks. A damaged or incomplete version leaves the one before it serving, and is logged and counted.
 */
public final class VersionReader implements AutoCloseable {
    private final Assembler<ModelVersion> assembler;
    private final @Nullable Poller poller;

    private VersionReader(Assembler<ModelVersion> assembler, @Nullable Poller poller) {
        this.assembler = assembler;
        this.poller = poller;
    }

    /** Loads what a directory holds now, and then looks for new versions on a thread of its own. */
    public static VersionReader following(Path directory, Duration pollEvery) {
        Assembler<ModelVersion> assembler = new Assembler<>(Assembler.NEWEST, LoadedVersion::new);
        DirectoryFollower follower = new DirectoryFollower(new LocalFolder(directory), assembler);
        follower.run();
        return new VersionReader(
                assembler, new Poller(directory.toString(), follower, pollEvery.toMillis(), assembler::report));
    }

    /**
     * Loads one version of a directory, even one that a gate held back.
     *
     * @throws BadInputException if it is not there, or is damaged
     */
    public static ModelVersion openVersion(Path directory, long number) throws IOException {
        return new LoadedVersion(DirectoryFollower.load(new LocalFolder(directory), number));
    }

    /**
     * Loads the newest version of a directory that no gate has held back, if there is one.
     *
     * @throws BadInputException if it is damaged
     */
    public static Optional<ModelVersion> openNewest(Path directory) throws IOException {
        OptionalLong newest = DirectoryFollower.newestServed(new VersionDirectory(new LocalFolder(directory)), 0);
        return newest.isPresent() ? Optional.of(openVersion(directory, newest.getAsLong())) : Optional.empty();
    }

    /** A reader that you feed, with {@link #accept}, the values of a topic's records in their order. */
    public static VersionReader ofRecords() {
        return new VersionReader(new Assembler<>(Assembler.NEWEST, LoadedVersion::new), null);
    }

    /** Takes over the array. */
    public void accept(byte[] record) {
        assembler.acceptInOrder(record);
    }

    /** Empty until a first version is whole. Use one version for all the values of a prediction. */
    public Optional<ModelVersion> current() {
        return assembler.current();
    }

    /** How often a chunk or a version was damaged or missing. */
    public long problems() {
        return assembler.problems();
    }

    @Override
    public void close() {
        if (poller != null) {
            poller.close();
        }
    }
}
