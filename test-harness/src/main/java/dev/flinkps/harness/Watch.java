package dev.flinkps.harness;

import java.util.List;
import java.util.function.BiConsumer;

/** A row that a replay reports on, with the examples of each update's batches. */
record Watch(String table, long key, BiConsumer<Replay.Update, List<?>> updates) {}
