package dev.flinkps.cli.internal.http;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Collections;
import java.util.Objects;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.NetworkConnectionLimit;
import org.eclipse.jetty.server.SecureRequestCustomizer;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.server.handler.GracefulHandler;
import org.eclipse.jetty.util.component.LifeCycle;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.eclipse.jetty.util.thread.QueuedThreadPool;
import org.jspecify.annotations.Nullable;

/** Carries requests to some routes, within limits. A client that stalls holds no thread, and only the memory of what it has sent. */
public final class HttpServer implements AutoCloseable {
    private static final int MOST_CONNECTIONS = 10_000;
    private static final Duration TO_FINISH = Duration.ofSeconds(10);

    /**
     * How a server listens.
     *
     * @param token that requests must bear, or null
     * @param keys for TLS, or null
     * @param idle how long a connection may be silent. A whole body may take twice as long
     * @param busy the requests that are answered at a time
     */
    public record Settings(
            InetSocketAddress address,
            @Nullable String token,
            @Nullable KeyStoreFile keys,
            int bodyBytes,
            Duration idle,
            int busy) {}

    /** A PKCS #12 file. */
    public record KeyStoreFile(Path file, String password) {}

    private final Server server;
    private final ServerConnector connector;

    public HttpServer(Settings settings, Routes routes) throws IOException {
        server = new Server(new QueuedThreadPool(settings.busy + 32));
        HttpConfiguration http = new HttpConfiguration();
        http.setSendServerVersion(false);
        // A probe asks by IP address, which the certificate does not name. There is one site, so the name selects
        // nothing.
        http.addCustomizer(new SecureRequestCustomizer(/* sniHostCheck= */ false));
        connector = new ServerConnector(
                server, settings.keys == null ? null : tls(settings.keys), new HttpConnectionFactory(http));
        connector.setHost(settings.address.getHostString());
        connector.setPort(settings.address.getPort());
        connector.setAcceptQueueSize(1024);
        connector.setIdleTimeout(settings.idle.toMillis());
        server.addConnector(connector);
        server.addBean(new NetworkConnectionLimit(MOST_CONNECTIONS, server));
        server.setHandler(new GracefulHandler(new Exchanges(settings, routes)));
        server.setErrorHandler(Exchanges::answerError);
        server.setStopTimeout(TO_FINISH.toMillis());
        try {
            connector.open();
        } catch (IOException e) {
            throw new BadInputException(
                    connector.getHost() + ":" + connector.getPort() + " cannot be used: "
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage() + ".",
                    e);
        }
        LifeCycle.start(server);
    }

    private static SslContextFactory.Server tls(KeyStoreFile keys) {
        SslContextFactory.Server tls = new SslContextFactory.Server();
        try {
            KeyStore store = KeyStore.getInstance(keys.file.toFile(), keys.password.toCharArray());
            boolean hasKey = false;
            for (String alias : Collections.list(store.aliases())) {
                hasKey |= store.isKeyEntry(alias);
            }
            Require.that(hasKey, keys.file + " holds no private key.");
            tls.setKeyStore(store);
        } catch (BadInputException e) {
            throw e;
        } catch (IOException | GeneralSecurityException | IllegalArgumentException e) {
            throw new BadInputException(
                    keys.file + " cannot be read as a PKCS #12 key store: " + e.getMessage() + ".", e);
        }
        tls.setKeyStorePassword(keys.password);
        return tls;
    }

    public int port() {
        return connector.getLocalPort();
    }

    /** Lets the requests that it has begun finish first, for up to ten seconds. */
    @Override
    public void close() {
        LifeCycle.stop(server);
    }
}
