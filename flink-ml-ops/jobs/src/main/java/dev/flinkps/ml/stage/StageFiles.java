package dev.flinkps.ml.stage;

import static java.util.Objects.requireNonNull;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.ModelRow;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.BufferUnderflowException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import org.apache.flink.core.fs.FileStatus;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.WithParams;
import org.apache.flink.ml.util.ParamUtils;
import org.jspecify.annotations.Nullable;

/** Reads and writes a saved stage's files, without the Table API. A data file is rows, each between a byte for its version and a checksum. */
final class StageFiles {
    static final String VERSION_FIELD = "flinkPsVersion";
    static final int VERSION = 1;

    private StageFiles() {}

    /** With an empty class name, that of any of our stages. */
    static Map<String, ?> metadata(String path, String className) throws IOException {
        Map<String, ?> metadata = org.apache.flink.ml.util.FileUtils.loadMetadata(path, className);
        if (!Integer.valueOf(VERSION).equals(metadata.get(VERSION_FIELD))) {
            throw new BadInputException(path + " has format version " + metadata.get(VERSION_FIELD)
                    + ", but this release reads version " + VERSION + " of flink-ps stages.");
        }
        return metadata;
    }

    /** Sets those parameters that the target has. */
    static <S extends WithParams<S>> S withParams(S target, Map<String, ?> metadata) throws IOException {
        Map<?, ?> stored = (Map<?, ?>) requireNonNull(metadata.get("paramMap"));
        for (Param<?> param : List.copyOf(target.getParamMap().keySet())) {
            if (stored.get(param.name) != null) {
                ParamUtils.setParam(target, param, param.jsonDecode(stored.get(param.name)));
            }
        }
        return target;
    }

    static org.apache.flink.core.fs.Path dataFolder(String path) {
        return org.apache.flink.ml.util.FileUtils.getDataPath(path);
    }

    /** Those that a job has committed. */
    static List<org.apache.flink.core.fs.Path> dataFiles(String path) throws IOException {
        FileSystem files = dataFolder(path).getFileSystem();
        List<org.apache.flink.core.fs.Path> found = !files.exists(dataFolder(path))
                ? List.of()
                : Arrays.stream(files.listStatus(dataFolder(path)))
                        .map(FileStatus::getPath)
                        .filter(file -> file.getName().matches("[^._].*"))
                        .toList();
        if (found.isEmpty()) {
            throw new BadInputException(
                    path + " has no model data. After save, execute the environment: its job writes the data.");
        }
        return found;
    }

    static void write(ModelRow row, OutputStream out) throws IOException {
        out.write(ModelRow.CODEC.version());
        CRC32C checksum = new CRC32C();
        ModelRow.CODEC.write(row, new DataOutputStream(new CheckedOutputStream(out, checksum)));
        new DataOutputStream(out).writeInt((int) checksum.getValue());
    }

    /** Null at the end. */
    static @Nullable ModelRow read(InputStream in) throws IOException {
        int version = in.read();
        if (version < 0) {
            return null;
        }
        if (version != ModelRow.CODEC.version()) {
            throw new BadInputException(
                    "A file of model data is damaged, or from a later release: a row has version " + version + ".");
        }
        try {
            CRC32C checksum = new CRC32C();
            ModelRow row = ModelRow.CODEC.read(new DataInputStream(new CheckedInputStream(in, checksum)), version);
            if (new DataInputStream(in).readInt() != (int) checksum.getValue()) {
                throw new BadInputException("A file of model data is damaged: a row does not match its checksum.");
            }
            return row;
        } catch (EOFException | BufferUnderflowException e) {
            throw new BadInputException("A file of model data is damaged or truncated.", e);
        }
    }
}
