package dev.flinkps.jmh;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvReader;
import dev.flinkps.ml.internal.file.LineScanner;
import dev.flinkps.ml.internal.file.TextFile;
import dev.flinkps.ml.internal.table.CsvSplitter;
import dev.flinkps.ml.internal.text.BadLine;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;

/** Finds the cells of a click log's records, beside FastCSV. An operation is one record of 14 counts and 26 hexadecimal ids. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(CsvCells.RECORDS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@Fork(value = 1, jvmArgs = "-XX:+UseParallelGC")
public class CsvCells {
    static final int RECORDS = 20_000;
    private static final int COUNTS = 14;
    private static final int COLUMNS = 40;

    private final SplittableRandom random = new SplittableRandom(1);
    private final List<String> names =
            IntStream.range(0, COLUMNS).mapToObj(column -> "c" + column).toList();
    private final byte[] log = Stream.generate(this::record)
            .limit(RECORDS)
            .collect(Collectors.joining())
            .getBytes(UTF_8);

    private String record() {
        return IntStream.range(0, COLUMNS)
                .mapToObj(column -> column < COUNTS
                        ? String.valueOf((int) Math.pow(1000, random.nextDouble()))
                        : String.format("%08x", random.nextInt()))
                .collect(Collectors.joining(",", "", "\n"));
    }

    @Benchmark
    public void ours(Blackhole sink) throws IOException, BadLine {
        CsvSplitter splitter = new CsvSplitter(names, ',', -1);
        try (TextFile text = new TextFile("log", new ByteStreamStateHandle("log", log).openInputStream(), 0)) {
            for (LineScanner lines = new LineScanner(text, 0, 0); lines.nextRecord(','); ) {
                sink.consume(splitter.split(lines.buffer(), lines.start(), lines.end()));
            }
        }
    }

    /** Through its callbacks, which make no strings. */
    @Benchmark
    public void fastCsv(Blackhole sink) throws IOException {
        try (CsvReader<int[]> records = CsvReader.builder()
                .build(new CellBounds(), new InputStreamReader(new ByteArrayInputStream(log), UTF_8))) {
            records.forEach(sink::consume);
        }
    }

    private static final class CellBounds extends AbstractBaseCsvCallbackHandler<int[]> {
        private final int[] bounds = new int[2 * COLUMNS];

        @Override
        protected void handleField(int column, char[] text, int offset, int length, boolean quoted) {
            bounds[2 * column] = offset;
            bounds[2 * column + 1] = offset + length;
        }

        @Override
        protected int[] buildRecord() {
            return bounds;
        }
    }
}
