package dev.flinkps.statefun;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.flink.statefun.sdk.java.StatefulFunctions;
import org.apache.flink.statefun.sdk.java.handler.RequestReplyHandler;
import org.apache.flink.statefun.sdk.java.slice.Slices;

/** Serves functions to the runtime over HTTP. It has no state of its own, and no authentication. */
public final class FunctionServer implements AutoCloseable {
    private static final int MAX_BODY_BYTES = 256 << 20;

    private final HttpServer server;
    private final ExecutorService threads =
            Executors.newFixedThreadPool(Math.max(4, 2 * Runtime.getRuntime().availableProcessors()));

    public FunctionServer(StatefulFunctions functions, InetSocketAddress address) throws IOException {
        // Otherwise each small answer waits 40 ms for the runtime's acknowledgement.
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        RequestReplyHandler handler = functions.requestReplyHandler();
        server = HttpServer.create(address, 1024);
        server.createContext("/", exchange -> {
            try (exchange) {
                answer(exchange, handler);
            }
        });
        server.setExecutor(threads);
        server.start();
    }

    private static void answer(HttpExchange exchange, RequestReplyHandler handler) throws IOException {
        byte[] request = exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
        int status = !exchange.getRequestMethod().equals("POST") ? 405 : request.length > MAX_BODY_BYTES ? 413 : 200;
        byte[] answer = "Post the runtime's requests here, of up to 256 MiB.\n".getBytes(UTF_8);
        try {
            answer = status == 200 ? handler.handle(Slices.wrap(request)).join().toByteArray() : answer;
        } catch (RuntimeException e) {
            status = 500;
            answer = (e + "\n").getBytes(UTF_8);
        }
        exchange.getResponseHeaders().set("Content-Type", status == 200 ? "application/octet-stream" : "text/plain");
        exchange.sendResponseHeaders(status, answer.length);
        exchange.getResponseBody().write(answer);
    }

    public int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }
}
