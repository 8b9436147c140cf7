package dev.flinkps.cli.internal.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.data.BadInputException;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;

/** Clients on plain sockets, which take little of the cores that they share with the server. */
record HttpLoad(int port, List<String> records, int clients) {
    record Turn(double perSecond, double p50Millis, double p99Millis) {}

    Turn run(Duration time) throws Exception {
        List<byte[]> requests = records.stream().map(HttpLoad::requestFor).toList();
        long start = System.nanoTime();
        List<FutureTask<LongArrayList>> running = IntStream.range(0, clients)
                .mapToObj(client -> new FutureTask<>(
                        () -> send(requests, client * requests.size() / clients, start + time.toNanos())))
                .toList();
        running.forEach(client -> new Thread(client).start());
        LongArrayList nanos = new LongArrayList();
        for (FutureTask<LongArrayList> client : running) {
            nanos.addAll(client.get());
        }
        double perSecond = nanos.size() * 1e9 / (double) (System.nanoTime() - start);
        nanos.sort(null);
        return new Turn(
                perSecond,
                (double) nanos.getLong(nanos.size() / 2) / 1e6,
                (double) nanos.getLong((int) (nanos.size() * 0.99)) / 1e6);
    }

    private static byte[] requestFor(String record) {
        String body = "{\"instances\":[" + record + "]}";
        return ("POST /v1/models/model:predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: "
                        + body.getBytes(UTF_8).length + "\r\n\r\n" + body)
                .getBytes(UTF_8);
    }

    private LongArrayList send(List<byte[]> requests, int first, long end) throws IOException {
        LongArrayList nanos = new LongArrayList();
        byte[] buffer = new byte[1 << 16];
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            socket.setTcpNoDelay(true);
            do {
                long start = System.nanoTime();
                socket.getOutputStream().write(requests.get((first + nanos.size()) % requests.size()));
                receive(socket.getInputStream(), buffer);
                nanos.add(System.nanoTime() - start);
            } while (System.nanoTime() < end);
        }
        return nanos;
    }

    /** Each answer is one small JSON object, and no header ends with a brace. */
    private static void receive(InputStream in, byte[] buffer) throws IOException {
        int size = 0;
        do {
            int read = in.read(buffer, size, buffer.length - size);
            if (read <= 0) {
                throw new IOException("The server has closed a connection.");
            }
            size += read;
        } while (buffer[size - 1] != '}');
        if (buffer["HTTP/1.1 ".length()] != '2') {
            throw new BadInputException(
                    "A request failed: " + new String(buffer, 0, size, UTF_8).replaceFirst("(?s).*?\r\n\r\n", ""));
        }
    }
}
