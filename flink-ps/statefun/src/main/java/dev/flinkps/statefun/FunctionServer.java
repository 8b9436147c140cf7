package dev.flinkps.statefun;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.flinkps.statefun.http.Listener;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import org.apache.flink.statefun.sdk.java.StatefulFunctions;
import org.apache.flink.statefun.sdk.java.handler.RequestReplyHandler;
import org.apache.flink.statefun.sdk.java.slice.Slices;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.server.handler.SizeLimitHandler;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.Promise;

/**
 * Serves functions to the runtime over HTTP. It has no state of its own, and no authentication. A client that stalls holds no
 * thread, and is dropped after five minutes, which is longer than the runtime keeps an idle connection.
 */
public final class FunctionServer implements AutoCloseable {
    private static final int MAX_BODY_BYTES = 256 << 20;
    private static final Listener.Limits LIMITS = new Listener.Limits(200, Duration.ofMinutes(5), Duration.ZERO);

    private final Listener listener;

    public FunctionServer(StatefulFunctions functions, InetSocketAddress address) throws IOException {
        SizeLimitHandler calls = new SizeLimitHandler(MAX_BODY_BYTES, -1);
        calls.setHandler(new Calls(functions.requestReplyHandler()));
        listener = new Listener(address, null, LIMITS, calls, Calls::answerError);
    }

    private static final class Calls extends Handler.Abstract {
        private final RequestReplyHandler functions;

        Calls(RequestReplyHandler functions) {
            this.functions = functions;
        }

        @Override
        public boolean handle(Request request, Response response, Callback done) {
            if (!request.getMethod().equals("POST")) {
                answer(response, 405, "Post the runtime's requests here, of up to 256 MiB.\n".getBytes(UTF_8), done);
                return true;
            }
            Content.Source.asByteBuffer(
                    request, Promise.from(body -> call(BufferUtil.toArray(body), response, done), done::failed));
            return true;
        }

        /** Answers what Jetty refuses by itself in plain text, as all other errors are. */
        static boolean answerError(Request request, Response response, Callback done) {
            String cause = request.getAttribute(ErrorHandler.ERROR_MESSAGE) + "\n";
            answer(response, response.getStatus(), cause.getBytes(UTF_8), done);
            return true;
        }

        private void call(byte[] body, Response response, Callback done) {
            try {
                answer(response, 200, functions.handle(Slices.wrap(body)).join().toByteArray(), done);
            } catch (RuntimeException e) {
                answer(response, 500, (e + "\n").getBytes(UTF_8), done);
            }
        }

        private static void answer(Response response, int status, byte[] body, Callback done) {
            response.setStatus(status);
            response.getHeaders()
                    .put(HttpHeader.CONTENT_TYPE, status == 200 ? "application/octet-stream" : "text/plain");
            response.write(true, ByteBuffer.wrap(body), done);
        }
    }

    public int port() {
        return listener.port();
    }

    @Override
    public void close() {
        listener.close();
    }
}
