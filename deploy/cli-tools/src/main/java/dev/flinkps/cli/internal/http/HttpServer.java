package dev.flinkps.cli.internal.http;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.statefun.http.Listener;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Collections;
import java.util.Objects;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/** Carries requests to some routes, within limits. A client that stalls holds no thread, and only the memory of what it has sent. */
public final class HttpServer implements AutoCloseable {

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

    private final Listener listener;

    public HttpServer(Settings settings, Routes routes) {
        try {
            listener = new Listener(
                    settings.address,
                    settings.keys == null ? null : tls(settings.keys),
                    new Listener.Limits(settings.busy + 32, settings.idle, TO_FINISH),
                    new Exchanges(settings, routes),
                    Exchanges::answerError);
        } catch (IOException e) {
            throw new BadInputException(
                    settings.address.getHostString() + ":" + settings.address.getPort() + " cannot be used: "
                            + Objects.requireNonNullElse(e.getCause(), e).getMessage() + ".",
                    e);
        }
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
        return listener.port();
    }

    /** Lets the requests that it has begun finish first, for up to ten seconds. */
    @Override
    public void close() {
        listener.close();
    }
}
