package dev.flinkps.cli.internal.embedded;

import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import org.apache.flink.runtime.rpc.FencedRpcEndpoint;
import org.apache.flink.runtime.rpc.FencedRpcGateway;
import org.apache.flink.runtime.rpc.RpcEndpoint;
import org.apache.flink.runtime.rpc.RpcGateway;
import org.apache.flink.runtime.rpc.RpcServer;
import org.apache.flink.runtime.rpc.RpcService;
import org.apache.flink.runtime.rpc.exceptions.RpcConnectionException;
import org.apache.flink.util.concurrent.FutureUtils;
import org.apache.flink.util.concurrent.ScheduledExecutor;
import org.apache.flink.util.concurrent.ScheduledExecutorServiceAdapter;

/** The running parts of one embedded Flink, such as its JobMaster, by address. */
@SuppressWarnings("try") // Flink declares that its close() may be interrupted.
final class Endpoints implements RpcService {
    private final Map<String, Mailbox> byAddress = new ConcurrentHashMap<>();
    private final ScheduledThreadPoolExecutor timers =
            new ScheduledThreadPoolExecutor(2, Mailbox.threads("timers"), new ThreadPoolExecutor.DiscardPolicy());
    private final Duration timeout;

    Endpoints(Duration timeout) {
        this.timeout = timeout;
        timers.setRemoveOnCancelPolicy(true);
    }

    @Override
    public <C extends RpcEndpoint & RpcGateway> RpcServer startServer(C endpoint, Map<String, String> logContext) {
        Mailbox mailbox = new Mailbox(endpoint, logContext, timers, timeout);
        byAddress.put(mailbox.getAddress(), mailbox);
        return mailbox;
    }

    @Override
    public void stopServer(RpcServer server) {
        Mailbox mailbox = (Mailbox) server;
        byAddress.remove(mailbox.getAddress(), mailbox);
        mailbox.terminate();
    }

    @Override
    public <C extends RpcGateway> C getSelfGateway(Class<C> type, RpcServer server) {
        return ((Mailbox) server).gateway(type);
    }

    @Override
    public <C extends RpcGateway> CompletableFuture<C> connect(String address, Class<C> type) {
        Mailbox mailbox = byAddress.get(address);
        return mailbox == null
                ? absent(address)
                : CompletableFuture.supplyAsync(() -> mailbox.gateway(type), Mailbox.ANSWERS);
    }

    /** An endpoint keeps its token for life, so one check here covers all calls. */
    @Override
    public <F extends Serializable, C extends FencedRpcGateway<F>> CompletableFuture<C> connect(
            String address, F token, Class<C> type) {
        Mailbox mailbox = byAddress.get(address);
        return mailbox != null
                        && mailbox.endpoint instanceof FencedRpcEndpoint<?> fenced
                        && token.equals(fenced.getFencingToken())
                ? connect(address, type)
                : absent(address + " with the token " + token);
    }

    private static <C> CompletableFuture<C> absent(String what) {
        return CompletableFuture.failedFuture(new RpcConnectionException("There is no endpoint " + what + "."));
    }

    @Override
    public ScheduledExecutor getScheduledExecutor() {
        return new ScheduledExecutorServiceAdapter(timers);
    }

    @Override
    public String getAddress() {
        return "";
    }

    @Override
    public int getPort() {
        return -1;
    }

    @Override
    public CompletableFuture<Void> closeAsync() {
        List<Mailbox> left = List.copyOf(byAddress.values());
        left.forEach(this::stopServer);
        return FutureUtils.runAfterwards(
                FutureUtils.completeAll(
                        left.stream().map(Mailbox::getTerminationFuture).toList()),
                timers::shutdownNow);
    }
}
