package dev.flinkps.flink.internal.publish;

import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.Head;
import dev.flinkps.publish.ModelVersion;
import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/** A place outside the job that takes versions. */
public interface Destination extends Serializable {
    /** Takes one server's chunks. */
    interface Chunks extends Closeable {
        void write(Chunk chunk) throws IOException;

        /** Returns when the chunks so far are durable, with the names of their files if they have any. */
        List<String> flush() throws IOException;
    }

    /** Takes the job's commits. */
    interface Commits extends Closeable {
        /** What the destination held when this began. */
        Head head();

        /** Returns them as readers will find them. */
        List<Commit> commit(List<Commit> commits) throws IOException;

        /** Called at each checkpoint. Fails if another job has taken the destination over, which no claim prevents. */
        default void requireOwn() {}

        /** What became of a commit that an earlier attempt has made. */
        default Commit asCommitted(Commit commit) {
            return commit;
        }

        /** Called before closing, unless the job is failing or cancelled. */
        default void finish() throws IOException, InterruptedException {}
    }

    Head head() throws IOException;

    /** Brings the assembler up to the version that readers have now. */
    void readInto(Assembler<ModelVersion> assembler);

    Chunks chunks();

    /** Fails, now or at its first commit, if another job publishes here. */
    Commits commits(String holder) throws IOException, InterruptedException;
}
