package dev.flinkps.statefun.http;

import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** A running Jetty on one address, with at most 10,000 connections. A client that stalls holds no thread. */
public final class Listener implements AutoCloseable {
    private static final int MOST_CONNECTIONS = 10_000;

    /**
     * What a listener allows its clients.
     *
     * @param idle how long a connection may be silent
     * @param toFinish how long {@link #close} waits for the requests that have begun
     */
    public record Limits(int threads, Duration idle, Duration toFinish) {}

    private final Server server;
    private final ServerConnector connector;

    /**
     * Starts to listen.
     *
     * @param tls null for plain HTTP
     * @param errors answers what Jetty refuses by itself
     */
    public Listener(
            InetSocketAddress address,
            SslContextFactory.@Nullable Server tls,
            Limits limits,
            Handler requests,
            Request.Handler errors)
            throws IOException {
        server = new Server(new QueuedThreadPool(limits.threads));
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        // A probe asks by IP address, which the certificate does not name. There is one site, so no name is needed.
        http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
        connector = new ServerConnector(server, tls, new HttpConnectionFactory(http));
        connector.setHost(address.getHostString());
        connector.setPort(address.getPort());
        connector.setAcceptQueueSize(1024);
        connector.setIdleTimeout(limits.idle.toMillis());
        server.addConnector(connector);
        server.addBean(new NetworkConnectionLimit(MOST_CONNECTIONS, server));
        server.setHandler(new GracefulHandler(requests));
        server.setErrorHandler(errors);
        server.setStopTimeout(limits.toFinish.toMillis());
        try {
            connector.open();
        } catch (IOException e) {
            throw e.getCause() instanceof BindException cause ? cause : e;
        }
        LifeCycle.start(server);
    }

    public int port() {
        return connector.getLocalPort();
    }

    @Override
    public void close() {
        LifeCycle.stop(server);
    }
}
