package dev.flinkps.flink.internal.files;

import dev.flinkps.internal.folder.Folder;
import java.io.ByteArrayOutputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.Set;
import org.apache.flink.core.fs.BlockLocation;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.fs.FSDataOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.core.fs.Path;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;

/** One process's view of files in memory. Each step that others could see by itself is announced first, and may be its last. */
final class MemoryFiles extends FileSystem {
    enum Kind {
        RENAMES_ONTO_FILES("posix"),
        RENAMES_TO_NEW_NAMES("hdfs"),
        OBJECT_STORE("s3");

        final String scheme;

        Kind(String scheme) {
            this.scheme = scheme;
        }
    }

    private record Status(
            @Override Path getPath,
            @Override long getLen,
            @Override boolean isDir) implements FileStatus {
        @Override
        public long getBlockSize() {
            return 1;
        }

        @Override
        public short getReplication() {
            return 1;
        }

        @Override
        public long getModificationTime() {
            return 0;
        }

        @Override
        public long getAccessTime() {
            return 0;
        }
    }

    private final Kind kind;
    private final NavigableMap<String, byte[]> files;
    private final Runnable beforeStep;

    MemoryFiles(Kind kind, NavigableMap<String, byte[]> files, Runnable beforeStep) {
        this.kind = kind;
        this.files = files;
        this.beforeStep = beforeStep;
    }

    Folder folder() {
        return new FlinkFolder(this, getWorkingDirectory());
    }

    private Set<String> below(Path folder) {
        return files.subMap(folder.getPath() + "/", folder.getPath() + "0").keySet();
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
        beforeStep.run();
        if (!files.containsKey(path.getPath()) && below(path).isEmpty()) {
            throw new FileNotFoundException(path.toString());
        }
        return new Status(path, 0, !files.containsKey(path.getPath()));
    }

    @Override
    public FileStatus[] listStatus(Path folder) {
        beforeStep.run();
        return below(folder).stream()
                .map(name -> name.substring(folder.getPath().length() + 1).replaceFirst("/.*", ""))
                .distinct()
                .map(name -> new Status(new Path(folder, name), 0, false))
                .toArray(FileStatus[]::new);
    }

    @Override
    public FSDataInputStream open(Path path) throws IOException {
        beforeStep.run();
        if (!files.containsKey(path.getPath())) {
            throw new FileNotFoundException(path.toString());
        }
        return new ByteStreamStateHandle("file", files.get(path.getPath())).openInputStream();
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
        return open(path);
    }

    @Override
    public FSDataOutputStream create(Path path, WriteMode mode) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        showUnlessObject(path, new byte[0]);
        return new FSDataOutputStream() {
            @Override
            public long getPos() {
                return content.size();
            }

            @Override
            public void write(int next) {
                content.write(next);
            }

            @Override
            public void flush() {}

            @Override
            public void sync() {
                showUnlessObject(path, Arrays.copyOf(content.toByteArray(), content.size() / 2));
            }

            @Override
            public void close() {
                beforeStep.run();
                files.put(path.getPath(), content.toByteArray());
            }
        };
    }

    private void showUnlessObject(Path path, byte[] start) {
        if (kind != Kind.OBJECT_STORE) {
            beforeStep.run();
            files.put(path.getPath(), start);
        }
    }

    @Override
    public boolean rename(Path from, Path to) throws IOException {
        beforeStep.run();
        if (kind == Kind.OBJECT_STORE) {
            throw new IOException("An object store has no rename.");
        }
        if (!files.containsKey(from.getPath())
                || (kind == Kind.RENAMES_TO_NEW_NAMES && files.containsKey(to.getPath()))) {
            return false;
        }
        files.put(to.getPath(), files.remove(from.getPath()));
        return true;
    }

    @Override
    public boolean delete(Path path, boolean recursive) {
        beforeStep.run();
        return files.remove(path.getPath()) != null;
    }

    @Override
    public boolean mkdirs(Path path) {
        return true;
    }

    @Override
    public Path getWorkingDirectory() {
        return new Path(kind.scheme + "://store/folder");
    }

    @Override
    public Path getHomeDirectory() {
        return getWorkingDirectory();
    }

    @Override
    public URI getUri() {
        return getWorkingDirectory().toUri();
    }

    @Override
    public BlockLocation[] getFileBlockLocations(FileStatus file, long start, long length) {
        return new BlockLocation[0];
    }

    @Override
    public boolean isDistributedFS() {
        return true;
    }
}
