package dev.flinkps.flink.internal.publish;

import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.save.HeldClaim;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.DirectoryFollower;
import dev.flinkps.internal.publish.Head;
import dev.flinkps.internal.publish.Retention;
import dev.flinkps.internal.publish.VersionDirectory;
import dev.flinkps.publish.ModelVersion;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** A directory of versions. */
public record DirectoryDestination(String location, Retention retention) implements Destination {
    @Override
    public Head head() throws IOException {
        return new VersionDirectory(FlinkFolder.of(location)).head();
    }

    @Override
    public void readInto(Assembler<ModelVersion> assembler) {
        new DirectoryFollower(FlinkFolder.of(location), assembler).run();
    }

    @Override
    public Chunks chunks() {
        VersionDirectory.Writer writer = new VersionDirectory(FlinkFolder.of(location)).new Writer();
        return new Chunks() {
            @Override
            public void write(Chunk chunk) {
                writer.accept(chunk);
            }

            @Override
            public List<String> flush() {
                return writer.finish();
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public Commits commits(String holder) throws IOException, InterruptedException {
        Folder folder = FlinkFolder.of(location);
        HeldClaim held = new HeldClaim(folder, "versions", holder);
        try {
            return new DirectoryCommits(folder, held, retention, head());
        } catch (IOException | RuntimeException e) {
            held.close();
            throw e;
        }
    }

    @Override
    public String toString() {
        return location;
    }
}
