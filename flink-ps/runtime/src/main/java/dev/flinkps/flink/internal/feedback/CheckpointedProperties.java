package dev.flinkps.flink.internal.feedback;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.wire.Seal;
import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;

/**
 * A loop's properties in its checkpoints. A job that is to be restored needs them before it is built, so they are the state
 * of the keep-alive source's enumerator: only a coordinator's state always lies in the checkpoint's metadata itself.
 */
public final class CheckpointedProperties {
    private static final String METADATA = "_metadata";
    private static final int VERSION = 1;

    private CheckpointedProperties() {}

    /** Finds them among the bytes that Flink writes around them, whose layout is its own. */
    private static String markOf(String loop) {
        return "properties of the flink-ps loop " + new String(loop.getBytes(UTF_8), ISO_8859_1) + "\n";
    }

    static byte[] encode(String loop, Map<String, String> properties) {
        WireWriter content = new WireWriter();
        byte[] bytes = content.list(
                        properties.entrySet(),
                        entry -> content.text(entry.getKey()).text(entry.getValue()))
                .toBytes();
        byte[] framed = new WireWriter()
                .number(VERSION)
                .number(checksumOf(bytes))
                .bytes(bytes)
                .toBytes();
        return (markOf(loop) + new String(framed, ISO_8859_1)).getBytes(ISO_8859_1);
    }

    private static long checksumOf(byte[] bytes) {
        return Integer.toUnsignedLong(Seal.checksumOf(bytes, 0, bytes.length));
    }

    /** Empty if the checkpoint has none. */
    public static Optional<Map<String, String>> read(String checkpoint, String loop) throws IOException {
        for (OperatorState operator : metadataOf(checkpoint).getOperatorStates()) {
            ByteStreamStateHandle state = operator.getCoordinatorState();
            int at = state == null ? -1 : new String(state.getData(), ISO_8859_1).indexOf(markOf(loop));
            if (state != null && at >= 0) {
                return Optional.of(decode(
                        checkpoint,
                        Arrays.copyOfRange(state.getData(), at + markOf(loop).length(), state.getData().length)));
            }
        }
        return Optional.empty();
    }

    private static Map<String, String> decode(String checkpoint, byte[] framed) {
        WireReader frame = new WireReader(framed).version("The properties in " + checkpoint, VERSION);
        long checksum = frame.number();
        byte[] bytes = frame.bytes();
        if (checksumOf(bytes) != checksum) {
            throw new BadInputException(checkpoint + " is damaged: the checksum of its properties is wrong.");
        }
        WireReader in = new WireReader(bytes);
        return new TreeMap<>(in.map(in::text, in::text));
    }

    private static CheckpointMetadata metadataOf(String checkpoint) throws IOException {
        Folder folder = FlinkFolder.of(checkpoint.replaceFirst("/" + METADATA + "$", ""));
        if (!folder.exists(METADATA)) {
            throw new BadInputException(checkpoint + " is not a savepoint: it has no " + METADATA + ".");
        }
        try (DataInputStream in = new DataInputStream(new BufferedInputStream(folder.open(METADATA)))) {
            try {
                return Checkpoints.loadCheckpointMetadata(
                        in, CheckpointedProperties.class.getClassLoader(), folder.location());
            } catch (IOException | RuntimeException e) {
                throw new BadInputException(checkpoint + " is damaged or cannot be read: " + e, e);
            }
        }
    }
}
