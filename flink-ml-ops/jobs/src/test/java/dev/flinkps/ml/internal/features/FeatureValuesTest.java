package dev.flinkps.ml.internal.features;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.events.EventReader;
import dev.flinkps.ml.internal.events.FeaturePlan;
import dev.flinkps.ml.internal.job.FeatureRecords;
import dev.flinkps.ml.internal.job.Notes;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.ParsedRecord;
import dev.flinkps.ml.internal.parser.RecordParser;
import dev.flinkps.ml.internal.roll.EventEntry;
import dev.flinkps.ml.internal.roll.IdRules;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.settings.SpecFile;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.publish.LookupTable;
import dev.flinkps.table.Keys;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Files, streams and lookups all give the values that the definition does. */
class FeatureValuesTest {
    private static final List<String> NUMBERS = List.of("shown", "clicks", "rate", "in_tab", "paid", "dear");
    private static final List<String> LISTS = List.of("liked", "seen");
    private static final long NOON = 1_700_000_040_000L;
    private static final IdRules NO_FEEDS = new IdRules(List.of(), 10 * PlainLog.WINDOW);

    @TempDir
    Path folder;

    private record Arriving(long time, long arrival, byte[] entry) {}

    static IntStream seeds() {
        return IntStream.range(0, Integer.getInteger("flinkps.seeds", 60));
    }

    private static RecordFormat formatOf(String spec) {
        return RecordFormat.of(SpecFile.parse(spec))
                .with("features-time", "time")
                .with("ignore", "time")
                .with("columns", PlainLog.HEADER)
                .withSchemaOf(List.of("i1," + NOON + ",u1,v1,0,1,0"), warning -> {});
    }

    private static byte[] entryOf(String line, Format format, IdRules rules) throws Exception {
        RecordParser parser = format.withFeaturesComingLater().parser();
        EventReader reader = new EventReader(new FeaturePlan(format));
        ParsedRecord record = parser.parse(line.getBytes(UTF_8), 0, line.length());
        EventEntry entry = new EventEntry();
        SparseExample.CODEC.write(
                SparseExample.of(record),
                entry.begin(
                        reader.read(record, rules.hasFeeds()), rules.identityOf(record.id, reader, record.row), true));
        return entry.finish();
    }

    private static double numberIn(SparseExample example, String name) {
        return IntStream.range(0, example.size())
                .filter(at -> example.key(at) == Keys.of(name))
                .mapToDouble(example::value)
                .sum();
    }

    private static void hasFeatures(SparseExample example, Map<String, Object> expected, RecordFormat format) {
        for (String name : NUMBERS) {
            double value = (Double) expected.getOrDefault(name, 0.0);
            assertThat(numberIn(example, name))
                    .as("%s of %s", name, example.id())
                    .isCloseTo(value, within(1e-5 + 1e-6 * value));
        }
        for (String name : LISTS) {
            int field = format.fieldOf(name);
            assertThat(IntStream.range(0, example.size())
                            .filter(at -> example.field(at) == field)
                            .mapToObj(example::key))
                    .as("%s of %s", name, example.id())
                    .isEqualTo(((List<?>) expected.getOrDefault(name, List.of()))
                            .stream().map(item -> Keys.of(name + "=" + item)).toList());
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void inAStreamThroughCrashesAndRescaling(int seed) throws Exception {
        Random random = new Random((31L * seed) << 20);
        PlainLog log = new PlainLog(random);
        RecordFormat format = formatOf(PlainLog.SPEC);
        IdRules rules = log.labelsComeLater ? new IdRules(List.of(PlainLog.WINDOW), 10 * PlainLog.WINDOW) : NO_FEEDS;
        long disorder = random.nextBoolean() ? 1 + random.nextInt(200_000) : 100 * PlainLog.STEP;
        List<Arriving> input = new ArrayList<>();
        for (PlainLog.Shown shown : log.records) {
            input.add(new Arriving(
                    shown.time(),
                    shown.time() + random.nextLong(disorder),
                    entryOf(shown.line(), format.unwrap(), rules)));
        }
        for (PlainLog.Click click : log.labelsComeLater ? log.clicks : List.<PlainLog.Click>of()) {
            input.add(new Arriving(
                    click.time(),
                    click.time() + random.nextLong(disorder),
                    new EventEntry().ofLabel("i" + click.id(), 0, 1, click.time())));
        }
        input.sort(Comparator.comparingLong(Arriving::arrival));

        SimulatedFeatures job = new SimulatedFeatures(format.unwrap(), rules, folder, random);
        for (int next = 0, saved = 0, crashes = 0; next < input.size() + 100; next++) {
            if (next < input.size()) {
                job.add(input.get(next).entry);
            }
            job.advanceTo(input.stream()
                            .skip(next + 1L)
                            .mapToLong(Arriving::time)
                            .min()
                            .orElse(log.end())
                    - 1);
            job.workALittle();
            if (random.nextInt(25) == 0) {
                job.checkpoint();
                saved = next + 1;
            } else if (random.nextInt(60) == 0 && crashes++ < 4) {
                job.restart();
                next = saved - 1;
            }
        }
        job.advanceTo(log.end() - 1);
        job.finish();

        assertThat(job.late()).isZero();
        assertThat(job.learned.stream().map(one -> one.example().id() + " " + one.time()))
                .containsExactlyInAnyOrderElementsOf((log.labelsComeLater ? log.records : log.distinct)
                        .stream()
                                .map(shown -> "i" + shown.id() + " " + shown.time())
                                .toList());
        for (SimulatedFeatures.Learned one : job.learned) {
            PlainLog.Shown shown =
                    log.distinct.get(Integer.parseInt(one.example().id().substring(1)));
            hasFeatures(one.example(), log.featuresOf(shown, one.time()), format);
        }
        RecordFormat served = Features.in(LookupTable.open(folder)).addTo(format.withLabels(Labels.OPTIONAL));
        for (PlainLog.Shown shown : log.distinct.subList(0, 10)) {
            long now = log.end() + random.nextInt(3) * PlainLog.STEP;
            String line = shown.line().replace("," + shown.time() + ",", "," + now + ",");
            hasFeatures(served.parse(line).orElseThrow(), log.featuresOf(shown, now), format);
        }
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void inFilesOfAnyOrder(int seed) throws Exception {
        Random random = new Random((31L * seed) << 20);
        PlainLog log = new PlainLog(random);
        Collections.shuffle(log.records, random);
        Collections.shuffle(log.clicks, random);
        Path data = Files.createDirectory(folder.resolve("data"));
        for (List<PlainLog.Shown> part :
                List.of(log.records.subList(0, 9), log.records.subList(9, log.records.size()))) {
            Files.write(
                    data.resolve(part.size() == 9 ? "a.csv" : "b.csv"),
                    Stream.concat(Stream.of(PlainLog.HEADER), part.stream().map(PlainLog.Shown::line))
                            .toList());
        }
        Path clicks = Files.write(
                folder.resolve("clicks.csv"),
                Stream.concat(
                                Stream.of("id,time"),
                                log.clicks.stream().map(click -> "i" + click.id() + "," + click.time()))
                        .toList());
        String spec =
                PlainLog.SPEC + "data: " + data + (log.labelsComeLater ? "\nlabel-window: 5m\nlabels: " + clicks : "");

        List<Map<String, Object>> written = new ArrayList<>();
        new FeatureRecords(SpecFile.parse(spec), new Notes(note -> {}, warning -> {})).forEach(written::add);

        assertThat(written).hasSameSizeAs(log.records);
        for (int at = 0; at < written.size(); at++) {
            Map<String, Object> expected = log.featuresOf(
                    log.records.get(at),
                    log.distinct.get(log.records.get(at).id()).time());
            for (String name : NUMBERS) {
                assertThat(written.get(at).containsKey(name)).isEqualTo(expected.containsKey(name));
                double value = (Double) expected.getOrDefault(name, 0.0);
                assertThat(Double.valueOf((String) written.get(at).getOrDefault(name, "0")))
                        .as(name)
                        .isCloseTo(value, within(1e-5 + 1e-6 * value));
            }
            for (String name : LISTS) {
                assertThat(written.get(at).getOrDefault(name, List.of()))
                        .isEqualTo(expected.getOrDefault(name, List.of()));
            }
        }
    }

    private static void show(SimulatedFeatures job, String id, int step, String user) throws Exception {
        job.add(entryOf(id + "," + (NOON + step * PlainLog.STEP) + "," + user + ",v1,0,1,0", job.format, NO_FEEDS));
        job.advanceTo(NOON + step * PlainLog.STEP + 1000);
        job.workAll();
    }

    private static List<Double> valuesOf(SimulatedFeatures job, String name) {
        return job.learned.stream().map(one -> numberIn(one.example(), name)).toList();
    }

    private SimulatedFeatures counting(String features) throws Exception {
        return new SimulatedFeatures(withFeatures(features), NO_FEEDS, folder, new Random(1));
    }

    private static Format withFeatures(String features) {
        return formatOf("{format: csv, id: id, numbers: raw, features: {" + features + "}}")
                .unwrap();
    }

    @Test
    void aLateRecordIsCountedAndLearnedButSeesNoFuture() throws Exception {
        SimulatedFeatures job = counting("n: {count: rows, by: user, half-life: 1m}");
        show(job, "a", 0, "u1");
        show(job, "b", 2, "u1");
        show(job, "late", 1, "u1");
        show(job, "c", 3, "u1");

        assertThat(job.late()).isOne();
        assertThat(valuesOf(job, "n")).containsExactlyInAnyOrder(0.0, 0.25, 0.0, 0.125 + 0.25 + 0.5);
    }

    @Test
    void aKeyThatHasDecayedAwayIsEvicted() throws Exception {
        SimulatedFeatures job = counting("n: {count: rows, by: user, half-life: 1m}");
        show(job, "a", 0, "u1");
        show(job, "b", 10, "u2");
        job.finish();
        assertThat(job.storedRows()).isEqualTo(2);
        show(job, "c", 21, "u3");
        job.finish();

        assertThat(job.storedRows()).isEqualTo(2);
        List<Long> published = new ArrayList<>();
        LookupTable.open(folder).forEachKey(published::add);
        assertThat(published).hasSize(3).contains(FeaturePlan.TOTALS);
    }

    @Test
    void aFeatureThatARestoreAddsStartsEmptyAndTheOthersGoOn() throws Exception {
        SimulatedFeatures job = counting("gone: {sum: price, by: user}, n: {count: rows, by: user}");
        show(job, "a", 0, "u1");
        job.add(entryOf("waiting," + (NOON + PlainLog.STEP) + ",u1,v1,0,1,0", job.format, NO_FEEDS));
        job.checkpoint();
        job.format = job.format.with(ColumnSettings.FEATURES, "n,count=rows,by=user,added,count=rows,by=user");
        job.restart();
        show(job, "b", 2, "u1");
        show(job, "c", 3, "u1");

        assertThat(valuesOf(job, "n")).containsExactly(0.0, 1.0, 2.0, 3.0);
        assertThat(valuesOf(job, "added")).containsExactly(0.0, 0.0, 0.0, 1.0);
        assertThat(valuesOf(job, "gone")).containsOnly(0.0);
    }
}
