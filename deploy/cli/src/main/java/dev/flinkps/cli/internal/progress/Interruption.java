package dev.flinkps.cli.internal.progress;

import dev.flinkps.cli.internal.flink.JobJar;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Catches the first Ctrl-C or SIGTERM. A shutdown hook would not do, since Flink's own hooks would meanwhile delete the
 * files that the job needs in order to stop. The JDK's class for signals is not API, and so is reached by reflection.
 */
final class Interruption implements AutoCloseable {
    private final Map<Object, Object> earlierHandlers = new ConcurrentHashMap<>();
    private final Method handle;
    private volatile boolean happened;

    Interruption() throws ReflectiveOperationException {
        Class<?> signal = Class.forName("sun.misc.Signal");
        Class<?> handlerType = Class.forName("sun.misc.SignalHandler");
        handle = signal.getMethod("handle", signal, handlerType);
        Runnable onSignal = () -> {
            happened = true;
            close();
        };
        Object handler = MethodHandleProxies.asInterfaceInstance(
                handlerType,
                MethodHandles.dropArguments(
                        MethodHandles.publicLookup()
                                .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
                                .bindTo(onSignal),
                        0,
                        signal));
        // Under flink run the JVM is not ours, and may be the JobManager's.
        for (String name : JobJar.isRunByFlink() ? List.<String>of() : List.of("INT", "TERM")) {
            Object which = signal.getConstructor(String.class).newInstance(name);
            earlierHandlers.put(which, handle.invoke(null, which, handler));
        }
    }

    boolean happened() {
        return happened;
    }

    @Override
    public void close() {
        try {
            for (Map.Entry<Object, Object> earlier : earlierHandlers.entrySet()) {
                handle.invoke(null, earlier.getKey(), earlier.getValue());
            }
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
