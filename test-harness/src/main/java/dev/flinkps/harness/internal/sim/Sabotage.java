package dev.flinkps.harness.internal.sim;

import dev.flinkps.internal.protocol.ToServer;
import java.util.List;

/** Plants a protocol bug, so that the harness's own tests can show that its checkers catch it. */
public interface Sabotage {
    Sabotage NONE = new Sabotage() {};

    /** What is sent in place of a message. */
    default List<ToServer> onSend(ToServer message) {
        return List.of(message);
    }

    default boolean commitsEarly() {
        return false;
    }

    default boolean flushesCache() {
        return true;
    }

    default boolean obeysBackPressure() {
        return true;
    }
}
