package dev.flinkps.ml.internal.features;

import dev.flinkps.ml.internal.queue.Pages;
import java.io.IOException;

/** Pages in the shards that a subtask has, each of which is one group. */
interface ShardStore extends Pages {
    /** Says whether to keep a page. */
    interface Sieve {
        boolean keeps(long number, byte[] page) throws IOException;
    }

    /** It is -1 for a shard of another subtask. */
    int groupOf(int shard);

    void sift(int group, Sieve sieve) throws IOException;
}
