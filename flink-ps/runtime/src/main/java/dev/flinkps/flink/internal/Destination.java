package dev.flinkps.flink.internal;

import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/** A place outside the job that takes versions. */
public interface Destination extends Serializable {
    /** Takes a server's chunks, or the job's commits. */
    interface Connection extends Closeable {
        void write(Chunk chunk) throws IOException;

        /** Returns when the chunks so far are durable, with the names of their files if they have any. */
        List<String> flush() throws IOException;

        void commit(List<Commit> commits) throws IOException;
    }

    /** The newest commit that is there. */
    Optional<Commit> latest() throws IOException;

    /** No number that its readers may have seen is higher, though the commits have gone. */
    default long forgottenNumbers() {
        return 0;
    }

    Connection connect();
}
