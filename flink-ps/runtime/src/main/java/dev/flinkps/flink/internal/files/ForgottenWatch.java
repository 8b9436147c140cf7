package dev.flinkps.flink.internal.files;

import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.Forgotten;
import dev.flinkps.internal.publish.Poller;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows what some folders have {@link Forgotten}, on a thread of its own. */
public final class ForgottenWatch implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ForgottenWatch.class);
    private static final int POLL_MILLIS = 1000;

    private final Forgotten forgotten;
    private final @Nullable Poller poller;
    private int taken;

    /** It knows the requests that are there now when it returns. */
    public ForgottenWatch(List<String> locations) throws IOException {
        forgotten =
                new Forgotten(locations.stream().<Folder>map(FlinkFolder::of).toList());
        var unused = forgotten.refresh();
        poller = locations.isEmpty() ? null : new Poller(locations.toString(), this::look, POLL_MILLIS, LOG::warn);
    }

    private void look() {
        try {
            var unused = forgotten.refresh();
        } catch (IOException e) {
            // If the store stays away, saving and publishing fail and say so.
            LOG.debug("The forgotten keys cannot be read.", e);
        }
    }

    /** Whether keys have been added since the last call. */
    public boolean hasNews() {
        int before = taken;
        taken = forgotten.requests();
        return taken > before;
    }

    public LongSet keysOf(String table) {
        return forgotten.keysOf(table);
    }

    @Override
    public void close() {
        if (poller != null) {
            poller.close();
        }
    }
}
