package dev.flinkps.harness.internal.replay;

import dev.flinkps.harness.Replay;
import java.util.function.Consumer;

/** A row that a replay reports on. */
public record Watch(String table, long key, Consumer<Replay.Update> updates) {}
