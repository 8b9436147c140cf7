package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.reader.InputFiles;
import dev.flinkps.ml.internal.reader.RecordFile;
import dev.flinkps.ml.internal.reader.Records;
import dev.flinkps.ml.internal.reader.TextRecords;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Finds records in the calling thread, has other threads parse and process them in batches, and hands on the results in order. */
final class ParallelScan<R> {
    private static final int BATCH_RECORDS = 4096;
    private static final int BATCH_BYTES = 1 << 20;
    private static final int BATCHES_PER_THREAD = 4;

    private record Numbered(long number, Records.Detached record) {}

    private record Done<R>(R result, int badLines) {}

    private final Format format;
    private final boolean skipsBadLines;
    private final Function<List<SparseExample>, R> work;
    private final Consumer<R> results;
    private final int threads = Runtime.getRuntime().availableProcessors();
    private final Queue<Future<Done<R>>> running = new ArrayDeque<>();
    private long badLines;

    ParallelScan(Format format, boolean skipsBadLines, Function<List<SparseExample>, R> work, Consumer<R> results) {
        this.format = format;
        this.skipsBadLines = skipsBadLines;
        this.work = work;
        this.results = results;
    }

    /** Returns how many bad lines it skipped. */
    long run(InputFiles files, RecordFile.Numbered opener) throws IOException {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            for (int file = 0; file < files.count(); file++) {
                scan(files.stored(file), opener.at(file, format), pool);
            }
            awaitAllBut(0);
            return badLines;
        } finally {
            pool.shutdownNow();
        }
    }

    private void scan(RecordFile.Stored file, RecordFile content, ExecutorService pool) throws IOException {
        Map<Thread, RecordParser> parsers = new ConcurrentHashMap<>();
        Supplier<RecordParser> parser =
                () -> parsers.computeIfAbsent(Thread.currentThread(), unused -> newParser(file));
        try (Records records = content.open(0, 0)) {
            for (List<Numbered> next = batchOf(records); !next.isEmpty(); next = batchOf(records)) {
                List<Numbered> batch = next;
                running.add(pool.submit(() -> process(file, batch, parser)));
                awaitAllBut(threads * BATCHES_PER_THREAD);
            }
        }
    }

    private static List<Numbered> batchOf(Records records) throws IOException {
        List<Numbered> batch = new ArrayList<>(BATCH_RECORDS);
        long end = records.offset() + BATCH_BYTES;
        while (batch.size() < BATCH_RECORDS && records.offset() < end && records.next()) {
            try {
                batch.add(new Numbered(records.number(), records.detach()));
            } catch (BadLine e) {
                // It fails in its turn, so that the first bad line is the one that is named.
                batch.add(new Numbered(records.number(), unused -> {
                    throw e;
                }));
            }
        }
        return batch;
    }

    private Done<R> process(RecordFile.Stored file, List<Numbered> batch, Supplier<RecordParser> parser) {
        List<SparseExample> examples = new ArrayList<>(batch.size());
        int bad = 0;
        for (Numbered next : batch) {
            try {
                ParsedRecord example = next.record.parse(parser);
                if (example != null) {
                    examples.add(SparseExample.of(example));
                }
            } catch (BadLine e) {
                if (!skipsBadLines) {
                    throw file.failure(next.number, e);
                }
                bad++;
            }
        }
        return new Done<>(work.apply(examples), bad);
    }

    private RecordParser newParser(RecordFile.Stored file) {
        try {
            return new TextRecords.File(file, format).parser();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void awaitAllBut(int left) throws IOException {
        while (running.size() > left) {
            try {
                Done<R> done = running.remove().get();
                badLines += done.badLines;
                results.accept(done.result);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new InterruptedIOException();
            } catch (ExecutionException e) {
                if (e.getCause() instanceof Error error) {
                    throw error;
                }
                throw e.getCause() instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
            }
        }
    }
}
