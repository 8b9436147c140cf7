package dev.flinkps.harness.internal.control;

import dev.flinkps.harness.internal.check.Emitted;
import dev.flinkps.kv.KVProgram;
import dev.flinkps.kv.KVStore;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.function.Function;

/** A program under a {@link RunControl}, for which each push and pull is a batch. Its outputs travel as numbers. */
public record ControlledProgram<O>(String run, KVProgram<O> program) implements KVProgram<Integer> {
    @Override
    public void run(KVStore<Integer> store) throws Exception {
        RunControl<Void, O> control = RunControl.of(run);
        program.run(view(store, output -> control.register(new Emitted.Output<>(output)), () -> control.onBatch(1)));
    }

    /** The store with other outputs, and with an action before each push and pull. */
    @SuppressWarnings("unchecked")
    public // A proxy has no type arguments.
    static <O, P> KVStore<O> view(KVStore<P> store, Function<O, P> wrap, Runnable beforeCall) {
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (method.getName().startsWith("pu")) {
                beforeCall.run();
            }
            try {
                return method.invoke(
                        store,
                        method.getName().equals("emit") ? new Object[] {wrap.apply((O) arguments[0])} : arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        };
        return (KVStore<O>)
                Proxy.newProxyInstance(KVStore.class.getClassLoader(), new Class<?>[] {KVStore.class}, handler);
    }
}
