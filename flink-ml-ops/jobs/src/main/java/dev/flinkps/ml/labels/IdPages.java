package dev.flinkps.ml.labels;

import dev.flinkps.ml.internal.queue.Pages;

/** Pages whose groups are those of ids. */
interface IdPages extends Pages {
    /** The group to which Flink sends the records with this id. */
    int groupOf(String id);
}
