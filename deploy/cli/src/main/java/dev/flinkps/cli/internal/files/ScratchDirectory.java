package dev.flinkps.cli.internal.files;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.ShutdownHookUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A temporary directory that goes away on close and on Ctrl-C. After a kill, the next command removes it. */
public final class ScratchDirectory implements AutoCloseable {
    private static final String PREFIX = "flink-ps-";
    /** Tells this process's directories from others. Closing any channel to a file would drop our own lock on it. */
    private static final String OWN_PREFIX =
            PREFIX + UUID.randomUUID().toString().substring(0, 8) + "-";

    private static final String LOCK = "owner.lock";
    private static final Logger LOG = LoggerFactory.getLogger(ScratchDirectory.class);

    private final Path path = Files.createTempDirectory(OWN_PREFIX);
    private final Thread hook = ShutdownHookUtil.addShutdownHook(this::delete, "scratch directory", LOG);
    private final FileChannel lock;

    public ScratchDirectory() throws IOException {
        // It gets its name only when it is locked.
        Path unlocked = path.resolve(LOCK + ".new");
        lock = FileChannel.open(unlocked, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE);
        try (DirectoryStream<Path> others = Files.newDirectoryStream(requireNonNull(path.getParent()), PREFIX + "*")) {
            lock.lock();
            Files.move(unlocked, path.resolve(LOCK));
            others.forEach(this::deleteIfAbandoned);
        } catch (IOException e) {
            LOG.debug("The temporary directory cannot be listed, or has no locks.", e);
        }
    }

    private void deleteIfAbandoned(Path other) {
        if (other.getFileName().toString().startsWith(OWN_PREFIX)
                || !Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
                || !Files.isRegularFile(other.resolve(LOCK), LinkOption.NOFOLLOW_LINKS)) {
            return;
        }
        try (FileChannel owner = FileChannel.open(other.resolve(LOCK), StandardOpenOption.WRITE)) {
            if (Files.getOwner(other).equals(Files.getOwner(path)) && owner.tryLock() != null) {
                FileUtils.deleteDirectoryQuietly(other.toFile());
            }
        } catch (IOException | OverlappingFileLockException e) {
            LOG.debug("{} is somebody else's.", other, e);
        }
    }

    public Path path() {
        return path;
    }

    private void delete() {
        IOUtils.closeQuietly(lock);
        FileUtils.deleteDirectoryQuietly(path.toFile());
    }

    @Override
    public void close() {
        delete();
        ShutdownHookUtil.removeShutdownHook(hook, "scratch directory", LOG);
    }
}
