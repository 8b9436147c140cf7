package dev.flinkps.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Base64;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;

/** The few paths of a schema registry that writers and readers use, on loopback and behind a password. */
final class Registry implements AutoCloseable {
    static final String USER = "reader:s3cret";

    private final List<JsonNode> schemas = new CopyOnWriteArrayList<>();
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    final AtomicBoolean isDown = new AtomicBoolean();
    final AtomicInteger refusedWhileDown = new AtomicInteger();

    Registry() throws IOException {
        server.createContext("/", this::answer);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    private void answer(HttpExchange exchange) throws IOException {
        String path = exchange.getRequestURI().getPath();
        if (!("Basic " + Base64.getEncoder().encodeToString(USER.getBytes(UTF_8)))
                .equals(exchange.getRequestHeaders().getFirst("Authorization"))) {
            send(exchange, 401, "{\"error_code\": 401}");
        } else if (exchange.getRequestMethod().equals("POST")) {
            schemas.add(new ObjectMapper().readTree(exchange.getRequestBody()));
            send(exchange, 200, "{\"id\": " + schemas.size() + "}");
        } else if (isDown.get()) {
            // As a proxy in front of it would.
            send(exchange, refusedWhileDown.incrementAndGet() % 2 == 0 ? 503 : 404, "<html>no upstream</html>");
        } else {
            int id = Integer.parseInt(path.substring(path.lastIndexOf('/') + 1));
            boolean has = id >= 1 && id <= schemas.size();
            send(exchange, has ? 200 : 404, has ? schemas.get(id - 1).toString() : "{\"error_code\": 40403}");
        }
    }

    private static void send(HttpExchange exchange, int status, String body) throws IOException {
        try (exchange) {
            exchange.sendResponseHeaders(status, 0);
            exchange.getResponseBody().write(body.getBytes(UTF_8));
        }
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
