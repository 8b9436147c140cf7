package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Waits for something that other processes bring about. */
final class Await {
    private static final Duration LIMIT = Duration.ofMinutes(3);

    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(20_000 + 1000 * Integer.parseInt(System.getProperty("flinkps.fork", "0")));

    private Await() {}

    static void until(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + LIMIT.toNanos();
        while (!condition.call()) {
            assertThat(deadline - System.nanoTime())
                    .as("time left to wait until " + what)
                    .isPositive();
            LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
        }
    }

    /** Each of the test processes has a range of its own, below the ports that the system gives to outgoing connections. */
    static int[] freePorts(int count) {
        return IntStream.generate(NEXT_PORT::getAndIncrement)
                .filter(Await::isFree)
                .limit(count)
                .toArray();
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }
}
