package dev.flinkps.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.ShutdownHookUtil;
import org.slf4j.LoggerFactory;

/** A temporary directory that goes away on close, and on Ctrl-C. */
final class ScratchDirectory implements AutoCloseable {
    private final Path path = Files.createTempDirectory("flink-ps-");
    private final Thread hook = ShutdownHookUtil.addShutdownHook(
            this::delete, "scratch directory", LoggerFactory.getLogger(ScratchDirectory.class));

    ScratchDirectory() throws IOException {}

    Path path() {
        return path;
    }

    private void delete() {
        FileUtils.deleteDirectoryQuietly(path.toFile());
    }

    @Override
    public void close() {
        delete();
        ShutdownHookUtil.removeShutdownHook(hook, "scratch directory", LoggerFactory.getLogger(ScratchDirectory.class));
    }
}
