package dev.flinkps.cli.internal.embedded;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.runtime.rpc.FencedRpcGateway;
import org.apache.flink.runtime.rpc.MainThreadValidatorUtil;
import org.apache.flink.runtime.rpc.RpcEndpoint;
import org.apache.flink.runtime.rpc.RpcGateway;
import org.apache.flink.runtime.rpc.RpcGatewayUtils;
import org.apache.flink.runtime.rpc.RpcServer;
import org.apache.flink.runtime.rpc.exceptions.RecipientUnreachableException;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.MdcUtils;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.apache.flink.util.concurrent.FutureUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs all calls to one of Flink's endpoints in their order, one at a time. */
@SuppressWarnings("FutureReturnValueIgnored") // Each outcome is passed on to the caller's future.
final class Mailbox implements RpcServer {
    /** What a caller does with an answer may block, so it must not run in the endpoint's thread. */
    static final Executor ANSWERS = Executors.newCachedThreadPool(threads("answers"));

    private static final Logger LOG = LoggerFactory.getLogger(Mailbox.class);

    final RpcEndpoint endpoint;
    private final Map<String, String> logContext;
    private final ScheduledExecutorService timers;
    private final Duration timeout;
    private final ThreadPoolExecutor thread;
    private final CompletableFuture<Void> terminated = new CompletableFuture<>();

    /** These two belong to the endpoint's thread. An endpoint still takes calls while it is ending. */
    private boolean running;

    private boolean ending;

    Mailbox(RpcEndpoint endpoint, Map<String, String> logContext, ScheduledExecutorService timers, Duration timeout) {
        this.endpoint = endpoint;
        this.logContext = logContext;
        this.timers = timers;
        this.timeout = timeout;
        // It is never shut down, so that a late call gets its refusal. The thread ends when it is idle.
        thread = new ThreadPoolExecutor(1, 1, 10, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), threads(getAddress()));
        thread.allowCoreThreadTimeOut(true);
    }

    /** They must not keep the class loader of the job that happened to start them. */
    static ThreadFactory threads(String name) {
        ThreadFactory daemons = new ExecutorThreadFactory("flink-" + name);
        return work -> {
            Thread made = daemons.newThread(work);
            made.setContextClassLoader(Mailbox.class.getClassLoader());
            return made;
        };
    }

    <C extends RpcGateway> C gateway(Class<C> type) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> invoke(method, arguments)));
    }

    private @Nullable Object invoke(Method method, @Nullable Object[] arguments) throws Exception {
        Class<?> owner = method.getDeclaringClass();
        if (owner == Object.class || owner == RpcGateway.class || owner == FencedRpcGateway.class) {
            return method.invoke(endpoint, arguments);
        }
        Callable<Object> call = () -> method.invoke(endpoint, arguments);
        if (method.getReturnType() == void.class) {
            answerTo(call).exceptionally(failure -> {
                LOG.warn("{} has failed.", method, failure);
                return false;
            });
            return null;
        }
        Duration limit = RpcGatewayUtils.extractRpcTimeout(method.getParameterAnnotations(), arguments, timeout);
        if (method.getReturnType() != CompletableFuture.class) {
            return callAsync(call, limit).get();
        }
        return handOver(answerTo(call).thenCompose(future -> (CompletableFuture<?>) future), limit);
    }

    private <V> CompletableFuture<V> answerTo(Callable<V> call) {
        CompletableFuture<V> answer = new CompletableFuture<>();
        post(() -> {
            try {
                if (!running) {
                    throw new RecipientUnreachableException("this process", getAddress(), "a call");
                }
                answer.complete(call.call());
            } catch (Exception e) {
                answer.completeExceptionally(ExceptionUtils.stripException(e, InvocationTargetException.class));
            }
        });
        return answer;
    }

    private static <V> CompletableFuture<V> handOver(CompletableFuture<V> answer, Duration limit) {
        CompletableFuture<V> handed = new CompletableFuture<>();
        answer.orTimeout(limit.toMillis(), TimeUnit.MILLISECONDS)
                .whenCompleteAsync(
                        (value, failure) -> FutureUtils.doForward(
                                value,
                                failure == null ? null : ExceptionUtils.stripCompletionException(failure),
                                handed),
                        ANSWERS);
        return handed;
    }

    private void post(Runnable work) {
        thread.execute(() -> {
            MainThreadValidatorUtil validator = new MainThreadValidatorUtil(endpoint);
            validator.enterMainThread();
            try {
                MdcUtils.wrapRunnable(logContext, work).run();
            } catch (RuntimeException | Error e) {
                ExceptionUtils.rethrowIfFatalErrorOrOOM(e);
                LOG.error("{} has failed in its own thread.", getAddress(), e);
            } finally {
                validator.exitMainThread();
            }
        });
    }

    @Override
    public <V> CompletableFuture<V> callAsync(Callable<V> call, Duration limit) {
        return handOver(answerTo(call), limit);
    }

    @Override
    public void runAsync(Runnable work) {
        post(() -> {
            if (running) {
                work.run();
            }
        });
    }

    @Override
    public void scheduleRunAsync(Runnable work, long delayMillis) {
        timers.schedule(() -> runAsync(work), delayMillis, TimeUnit.MILLISECONDS);
    }

    @Override
    public void start() {
        post(() -> {
            if (!running && !ending) {
                running = true;
                try {
                    endpoint.internalCallOnStart();
                } catch (Exception e) {
                    end(e);
                }
            }
        });
    }

    @Override
    public void stop() {
        post(() -> running = false);
    }

    void terminate() {
        post(() -> {
            if (!ending) {
                ending = true;
                (running ? endpoint.internalCallOnStop() : FutureUtils.completedVoidFuture())
                        .whenComplete((unused, failure) -> post(() -> end(failure)));
            }
        });
    }

    private void end(@Nullable Throwable failure) {
        running = false;
        ending = true;
        ANSWERS.execute(() -> FutureUtils.doForward(null, failure, terminated));
    }

    @Override
    public CompletableFuture<Void> getTerminationFuture() {
        return terminated;
    }

    @Override
    public String getAddress() {
        return endpoint.getEndpointId();
    }

    @Override
    public String getHostname() {
        return "localhost";
    }
}
