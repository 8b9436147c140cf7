package dev.flinkps.flink.internal;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.publish.Chunk;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.VersionDirectory;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A directory of versions, which is compacted and pruned after each commit. */
public record DirectoryDestination(String location, int keep) implements Destination {
    private static final Logger LOG = LoggerFactory.getLogger(DirectoryDestination.class);

    @Override
    public Optional<Commit> latest() throws IOException {
        VersionDirectory directory = new VersionDirectory(FlinkFolder.of(location));
        List<Long> numbers = directory.numbers();
        return numbers.isEmpty() ? Optional.empty() : Optional.of(directory.commit(numbers.get(numbers.size() - 1)));
    }

    @Override
    public Connection connect() {
        VersionDirectory directory = new VersionDirectory(FlinkFolder.of(location));
        VersionDirectory.Writer writer = directory.new Writer();
        return new Connection() {
            @Override
            public void write(Chunk chunk) {
                writer.accept(chunk);
            }

            @Override
            public List<String> flush() {
                return writer.finish();
            }

            @Override
            public void commit(List<Commit> commits) throws IOException {
                for (Commit commit : commits) {
                    directory.add(commit);
                }
                try {
                    directory.compact(commits.get(commits.size() - 1).number());
                    directory.retain(keep);
                } catch (BadInputException e) {
                    // The restart brings a full version, which readers can use again.
                    LOG.warn("{} is damaged.", location, e);
                    if (commits.get(commits.size() - 1).parent() != 0) {
                        throw new IOException(e);
                    }
                }
            }

            @Override
            public void close() {}
        };
    }

    @Override
    public String toString() {
        return location;
    }
}
