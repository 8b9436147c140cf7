package dev.flinkps.harness;

import java.util.function.Consumer;

/** A row that a replay reports on. */
record Watch(String table, long key, Consumer<Replay.Update> updates) {}
