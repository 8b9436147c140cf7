package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.InputSettings.BIAS_SHIFT;
import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;
import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Lookups;
import dev.flinkps.flink.Models;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.data.ExampleStream;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.input.FormatChoice;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.reader.InputFiles;
import dev.flinkps.ml.internal.settling.Origin;
import dev.flinkps.ml.learn.ModelSettings;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.settings.InputSettings;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.VersionInfo;
import it.unimi.dsi.fastutil.floats.FloatArrayList;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Keeps the mean score as it was when a resume drops an input. Even a useless column has learned a share of the base rate, since every record has it,
 * and the bias would take thousands of examples to make that up.
 */
final class BiasShift {
    private static final int EXAMPLES = 2000;
    private static final int FEWEST_EXAMPLES = 50;
    private static final int NEWTON_STEPS = 3;
    private static final float NUDGE = 0.05f;

    /** The newest model of the run that is at hand, with the folder that it lies in. */
    private record Latest(String folder, Spec spec, ModelView values, long examples, long millis) {}

    private BiasShift() {}

    static float[] totalIn(Spec spec) {
        FloatArrayList total = new FloatArrayList();
        spec.find(BIAS_SHIFT).orElse(List.of()).forEach(text -> total.add(Float.parseFloat(text)));
        return total.toFloatArray();
    }

    static Spec addTo(Spec given, RecordFormat now, Origin origin, Notes notes) throws IOException {
        if (!origin.isRestore()) {
            return given.without(List.of(BIAS_SHIFT));
        }
        Spec earlier = origin.spec();
        if (!earlier.has(SCHEMA)
                || earlier.get(ModelSettings.MODEL).recommends()
                || !given.has(DATA)
                || !dropsAny(RecordFormat.of(earlier), now)) {
            return given;
        }
        Optional<Latest> latest = latestOf(given, earlier);
        List<SparseExample> before =
                latest.isEmpty() ? List.of() : examplesOf(given, RecordFormat.of(earlier), latest.get());
        List<SparseExample> after = latest.isEmpty() ? List.of() : examplesOf(given, now, latest.get());
        if (Math.min(before.size(), after.size()) < FEWEST_EXAMPLES) {
            notes.warnings()
                    .accept(
                            "Without a saved or published model, and records that it has learned, the bias cannot take over from what is dropped. The scores may be off for some thousand examples.");
            return given;
        }
        float[] shift = solve(Predictor.of(latest.get().spec), latest.get().values, before, after);
        float[] total = Arrays.copyOf(totalIn(given), shift.length);
        return given.with(
                BIAS_SHIFT,
                IntStream.range(0, shift.length)
                        .mapToObj(margin -> Float.toString(total[margin] + shift[margin]))
                        .toList());
    }

    /** A column that comes back with its old weights counts too. */
    private static boolean dropsAny(RecordFormat before, RecordFormat now) {
        List<Integer> kept = now.featureFields().stream()
                .filter(field -> field < before.fields().size())
                .toList();
        return !kept.equals(before.featureFields())
                || !now.unwrap().features().containsAll(before.unwrap().features());
    }

    private static Optional<Latest> latestOf(Spec given, Spec earlier) throws IOException {
        List<Latest> found = new ArrayList<>();
        for (String folder : Stream.concat(
                        Directories.of(given).stream(), earlier.get(InputSettings.DIRECTORIES).stream())
                .distinct()
                .toList()) {
            if (Models.exists(folder)) {
                Model model = Models.open(folder);
                org.apache.flink.core.fs.Path manifest = Locations.flinkPath(folder + "/manifest.json");
                found.add(new Latest(
                        folder,
                        Spec.ofModel(model.properties()),
                        model.fittingView(),
                        model.progress().examples(),
                        manifest.getFileSystem().getFileStatus(manifest).getModificationTime()));
            }
            for (VersionInfo newest : Versioning.newestOfAJob(folder).stream().toList()) {
                ModelVersion version = Models.openVersion(folder, newest.number());
                found.add(new Latest(
                        folder, Spec.ofModel(version.properties()), version, newest.examples(), newest.cutMillis()));
            }
        }
        return found.stream()
                .filter(model -> model.spec.find(SCHEMA).equals(earlier.find(SCHEMA)))
                .max(Comparator.comparingLong(Latest::examples));
    }

    /** The last that the run has read. Later ones may lack the column already, while the model has yet to notice. */
    private static List<SparseExample> examplesOf(Spec spec, RecordFormat plain, Latest model) throws IOException {
        // Those records do not have a column that is being added.
        List<String> columns = plain.fields().stream()
                .filter(field -> !field.kind().equals("cross"))
                .map(RecordFormat.Field::name)
                .toList();
        RecordFormat format = RecordFormat.of(FormatChoice.withMissing(plain.spec(), columns))
                .withLabels(Labels.OPTIONAL)
                .withoutFeatureValues();
        Optional<String> table = Features.tableOf(model.spec, model.values);
        if (table.isPresent() && plain.spec().has(FEATURES)) {
            format = Features.in(Lookups.open(model.folder + "/" + table.get()))
                    .latest()
                    .addTo(format);
        }

        String data = spec.get(DATA);
        List<SparseExample> examples = KafkaTopic.isNamedBy(data)
                ? ExampleStream.lastRead(Places.topic(spec, data), format, ArrivingRecords.ofTopic(spec, data))
                : lastFileBefore(model.millis, data, format);
        return IntStream.range(0, examples.size())
                .filter(at -> at % (examples.size() / EXAMPLES + 1) == 0)
                .mapToObj(examples::get)
                .toList();
    }

    private static List<SparseExample> lastFileBefore(long millis, String folder, RecordFormat format)
            throws IOException {
        InputFiles files = InputFiles.listAny(folder);
        for (int file = files.count() - 1; file >= 0; file--) {
            org.apache.flink.core.fs.Path path = Locations.flinkPath(files.name(file));
            if (path.getFileSystem().getFileStatus(path).getModificationTime() < millis) {
                return ExampleStream.firstExamples(files.name(file), format);
            }
        }
        return List.of();
    }

    /** A score need not rise by as much as its margin, and may depend on another's. */
    private static float[] solve(
            Predictor predictor, ModelView model, List<SparseExample> before, List<SparseExample> after) {
        float[] shift =
                new float[predictor.tables().get(predictor.tables().size() - 1).width()];
        double[] wanted = predictor.meanScores(before, model, shift);
        for (int step = 0; step < NEWTON_STEPS; step++) {
            for (int margin = 0; margin < wanted.length; margin++) {
                double has = predictor.meanScores(after, model, shift)[margin];
                shift[margin] += NUDGE;
                double slope = (predictor.meanScores(after, model, shift)[margin] - has) / NUDGE;
                shift[margin] +=
                        (float) (slope > 1e-3 ? Math.max(-2, Math.min(2, (wanted[margin] - has) / slope)) : 0) - NUDGE;
            }
        }
        return shift;
    }
}
