package dev.flinkps.internal.publish;

import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.Forgotten;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;

/** Erases {@link Forgotten} rows from the files of versions. Each file keeps its name and its chunks, so no commit changes, and a job may go on publishing. */
public final class Erasure {
    private final Folder folder;
    private final Forgotten forgotten;

    public Erasure(Folder folder, Forgotten forgotten) {
        this.folder = folder;
        this.forgotten = forgotten;
    }

    /** The same chunk if it has none of them. */
    static Chunk from(Chunk chunk, Forgotten forgotten) {
        LongSet keys = forgotten.requests() == 0 ? LongSet.of() : forgotten.keysOf(chunk.table());
        for (int row = chunk.firstRow(), step = chunk.rowBytes();
                !keys.isEmpty() && row < chunk.bytes().length;
                row += step) {
            if (keys.contains(chunk.key(row))) {
                return chunk.keeping(key -> !keys.contains(key));
            }
        }
        return chunk;
    }

    /** All files of chunks, also those that no commit names yet or any more. */
    public List<String> files() throws IOException {
        return Stream.concat(folder.list("chunks").stream(), folder.list(Rollbacks.FOLDER).stream())
                .filter(Commit.FILE.asMatchPredicate())
                .toList();
    }

    /** Returns how many of the files had such rows. It leaves alone one that has gone, or that is not whole. */
    public int from(List<String> files) throws IOException {
        int changed = 0;
        for (String file : files) {
            byte[] content;
            try (InputStream in = folder.open(file)) {
                content = in.readAllBytes();
            } catch (IOException e) {
                if (folder.exists(file)) {
                    throw e;
                }
                continue;
            }
            byte[] kept = withoutForgotten(content);
            if (kept.length < content.length) {
                folder.replace(file, kept);
                changed++;
            }
        }
        return changed;
    }

    private byte[] withoutForgotten(byte[] content) {
        ByteBuffer file = ByteBuffer.wrap(content);
        ByteArrayOutputStream kept = new ByteArrayOutputStream(file.remaining());
        while (file.hasRemaining()) {
            int length = file.remaining() < Integer.BYTES ? -1 : file.getInt();
            if (length < 0 || length > file.remaining()) {
                return content;
            }
            byte[] bytes = new byte[length];
            file.get(bytes);
            bytes = from(Chunk.verified(bytes), forgotten).bytes();
            kept.writeBytes(
                    ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
            kept.writeBytes(bytes);
        }
        return kept.toByteArray();
    }
}
