package dev.flinkps.cli.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.handler.ErrorHandler;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** Takes each request from its headers to its answer. */
final class Exchanges extends Handler.Abstract {
    /** So much of a body is always taken, so that large ones cannot lock the usual ones out. */
    private static final int SMALL_BODY = 16 << 10;

    /** The JDK copies what is written at once to a buffer outside the heap, which the thread then keeps. */
    private static final int PIECE_BYTES = 64 << 10;

    private static final Set<String> OTHER_COMPRESSIONS = Set.of("deflate", "br", "zstd", "compress");

    private final HttpServer.Settings settings;
    private final Routes routes;
    private final Semaphore busy;

    /** For all bodies that are being read or answered. Their examples take several times as much. */
    private final AtomicLong freeBytes;

    /** For all answers that their clients have yet to read. */
    private final AtomicLong freeAnswerBytes =
            new AtomicLong(Runtime.getRuntime().maxMemory() / 8);

    Exchanges(HttpServer.Settings settings, Routes routes) {
        this.settings = settings;
        this.routes = routes;
        busy = new Semaphore(settings.busy());
        freeBytes = new AtomicLong(
                Math.max(settings.bodyBytes(), Runtime.getRuntime().maxMemory() / 32));
    }

    @Override
    public boolean handle(Request request, Response response, Callback done) {
        Exchange exchange = new Exchange(request, response, done);
        if (!routes.isOpen(exchange.path) && !bearsToken(request)) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
            exchange.finish(Answer.error(401, "Send the server's token, as Authorization: Bearer TOKEN."));
        } else if (request.getLength() > settings.bodyBytes()) {
            exchange.finish(tooLarge());
        } else {
            exchange.run();
        }
        return true;
    }

    /** Answers what Jetty refuses by itself, such as a malformed request, in the form of all other errors. */
    static boolean answerError(Request request, Response response, Callback done) {
        int status = response.getStatus();
        Object cause = Objects.requireNonNullElse(
                request.getAttribute(ErrorHandler.ERROR_MESSAGE), HttpStatus.getMessage(status));
        Answer answer = Answer.error(status, "The request cannot be answered: " + cause + ".");
        response.getHeaders().put(HttpHeader.CONTENT_TYPE, answer.type()).put("X-Content-Type-Options", "nosniff");
        response.write(true, ByteBuffer.wrap(answer.body()), done);
        return true;
    }

    private boolean bearsToken(Request request) {
        String token = settings.token();
        String given = Objects.requireNonNullElse(request.getHeaders().get(HttpHeader.AUTHORIZATION), "");
        return token == null
                || (given.regionMatches(true, 0, "Bearer ", 0, 7)
                        && MessageDigest.isEqual(given.substring(7).strip().getBytes(UTF_8), token.getBytes(UTF_8)));
    }

    private Answer tooLarge() {
        return Answer.error(413, "The body is larger than the limit of " + settings.bodyBytes() + " bytes.");
    }

    private final class Exchange implements Runnable {
        final String path;
        private final Request request;
        private final Response response;
        private final Callback done;
        private final long start = System.nanoTime();
        private ByteArrayOutputStream body = new ByteArrayOutputStream();
        private long reserved;

        Exchange(Request request, Response response, Callback done) {
            this.request = request;
            this.response = response;
            this.done = done;
            path = Request.getPathInContext(request);
        }

        /** Takes what has arrived of the body, and asks to be run again when there is more. */
        @Override
        public void run() {
            for (Content.Chunk chunk = request.read(); chunk != null; chunk = request.read()) {
                if (Content.Chunk.isFailure(chunk)
                        || System.nanoTime() - start > 2 * settings.idle().toNanos()) {
                    chunk.release();
                    finish(Answer.error(408, "The body did not arrive whole and in time."));
                    return;
                }
                body.writeBytes(BufferUtil.toArray(chunk.getByteBuffer()));
                boolean last = chunk.isLast();
                chunk.release();
                Answer refusal = admitBody();
                Answer answer = refusal == null && last ? answer() : refusal;
                if (answer != null) {
                    finish(answer);
                    return;
                }
            }
            request.demand(this);
        }

        /** Counts what there is of the body against the limits. Returns the refusal, if it is beyond one. */
        private @Nullable Answer admitBody() {
            if (body.size() > settings.bodyBytes()) {
                return tooLarge();
            }
            return reserve() ? null : Answer.error(503, "The server has no memory for this body now. Try again.");
        }

        /** Replaces a compressed body with its content, which has the same limits. Returns the refusal, if there is one. */
        private @Nullable Answer inflate() {
            String encoding = Objects.requireNonNullElse(request.getHeaders().get(HttpHeader.CONTENT_ENCODING), "")
                    .toLowerCase(Locale.ROOT);
            if (OTHER_COMPRESSIONS.contains(encoding)) {
                return Answer.error(415, "The body is compressed with " + encoding + ". Use gzip, or no compression.");
            }
            if (!encoding.equals("gzip") && !encoding.equals("x-gzip")) {
                return null;
            }
            try (InputStream content = new GZIPInputStream(new ByteArrayInputStream(body.toByteArray()))) {
                body = new ByteArrayOutputStream();
                for (byte[] piece = content.readNBytes(SMALL_BODY);
                        piece.length > 0;
                        piece = content.readNBytes(SMALL_BODY)) {
                    body.writeBytes(piece);
                    Answer refusal = admitBody();
                    if (refusal != null) {
                        return refusal;
                    }
                }
                return null;
            } catch (IOException | StackOverflowError e) {
                // The JDK's reader calls itself for each empty member of a gzip stream.
                return Answer.error(400, "The body is not whole and valid gzip, as its Content-Encoding says.");
            }
        }

        private boolean reserve() {
            long more = Math.max(0, body.size() - SMALL_BODY - reserved);
            reserved += more;
            return more == 0 || freeBytes.addAndGet(-more) >= 0;
        }

        private Answer answer() {
            boolean counts = !routes.isOpen(path);
            if (counts && !busy.tryAcquire()) {
                return Answer.error(
                        429, "The server is answering its limit of " + settings.busy() + " requests. Try again.");
            }
            try {
                Answer refusal = counts && body.size() > 0 ? inflate() : null;
                return refusal != null ? refusal : routes.answer(request.getMethod(), path, body.toByteArray());
            } catch (RuntimeException e) {
                return Answer.error(500, e.toString());
            } catch (OutOfMemoryError e) {
                return Answer.error(
                        503, "The server has no memory for this request now. Try again, or send fewer instances.");
            } finally {
                busy.release(counts ? 1 : 0);
            }
        }

        void finish(Answer answer) {
            freeBytes.addAndGet(reserved);
            // A client may be slow to read its answer, and the body is no longer counted.
            body = new ByteArrayOutputStream(0);
            int held = Math.max(0, answer.body().length - SMALL_BODY);
            if (held == 0) {
                send(answer, done);
            } else if (freeAnswerBytes.addAndGet(-held) >= 0) {
                send(answer, Callback.from(() -> freeAnswerBytes.addAndGet(held), done));
            } else {
                freeAnswerBytes.addAndGet(held);
                send(Answer.error(503, "The server has no memory for this answer now. Try again."), done);
            }
        }

        private void send(Answer answer, Callback sent) {
            routes.onAnswer(path, answer.status(), System.nanoTime() - start);
            response.setStatus(answer.status());
            response.getHeaders().put(HttpHeader.CONTENT_TYPE, answer.type()).put("X-Content-Type-Options", "nosniff");
            if (!answer.version().isEmpty()) {
                response.getHeaders().put("Model-Version", answer.version());
            }
            if (answer.status() == 429 || answer.status() == 503) {
                response.getHeaders().put(HttpHeader.RETRY_AFTER, "1");
            }
            byte[] bytes = answer.body();
            if (bytes.length <= PIECE_BYTES) {
                response.write(true, ByteBuffer.wrap(bytes), sent);
                return;
            }
            response.getHeaders().put(HttpHeader.CONTENT_LENGTH, bytes.length);
            ByteBuffer[] pieces = IntStream.iterate(0, at -> at < bytes.length, at -> at + PIECE_BYTES)
                    .mapToObj(at -> ByteBuffer.wrap(bytes, at, Math.min(PIECE_BYTES, bytes.length - at)))
                    .toArray(ByteBuffer[]::new);
            Content.copy(Content.Source.from(pieces), response, sent);
        }
    }
}
