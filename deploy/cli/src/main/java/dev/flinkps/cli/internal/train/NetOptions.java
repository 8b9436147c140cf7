package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.terminal.GivenOptions;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that shape a model with fields. */
final class NetOptions {
    private static final String USUAL_HIDDEN = "128,64";
    private static final int USUAL_CROSS_LAYERS = 2;

    @Option(
            names = "--hidden",
            paramLabel = "N,N,...",
            description = "The sizes of the hidden layers of deepfm and dcn (default: " + USUAL_HIDDEN + ").")
    private @Nullable String hidden;

    @Option(
            names = "--cross-layers",
            paramLabel = "N",
            description = "The cross layers of dcn (default: " + USUAL_CROSS_LAYERS + ").")
    private @Nullable Integer crossLayers;

    @Option(
            names = "--net-lr",
            paramLabel = "X",
            description = "The rate of Adam, which updates the layers of deepfm and dcn (default: 0.003).")
    private @Nullable Double rate;

    /** A run settles these two from its data, and keeps them with its options. */
    @Option(names = "--fields", hidden = true)
    private @Nullable String fields;

    @Option(names = "--item-fields", hidden = true)
    private @Nullable String itemFields;

    /** How many of the fields the model of the run's warm start has, if not all. */
    @Option(names = "--earlier-fields", hidden = true)
    private @Nullable Integer earlierFields;

    private static List<Integer> numbers(String list) {
        return Arrays.stream(list.split(",", -1))
                .map(String::strip)
                .map(Integer::valueOf)
                .toList();
    }

    private static String listOf(List<Integer> numbers) {
        return numbers.stream().map(String::valueOf).collect(Collectors.joining(","));
    }

    int fieldCount() {
        return fields == null ? 0 : numbers(fields).size();
    }

    /** The earlier properties are those of the checkpoint or the model that the run goes on from, or none. */
    void resolve(
            ModelKind kind,
            RecordFormat format,
            List<SparseExample> sample,
            Map<String, String> earlier,
            boolean restored) {
        Require.that(
                kind.hasNet() || (hidden == null && rate == null), "--hidden and --net-lr are for deepfm and dcn.");
        Require.that(kind.forClicks() == ModelKind.DCN || crossLayers == null, "--cross-layers is for dcn.");
        Require.that(
                rate == null || (rate > 0 && Double.isFinite(rate)), "--net-lr must be above 0, but is " + rate + ".");
        if (kind.hasNet()) {
            String sizes = hidden == null ? USUAL_HIDDEN : hidden;
            Require.that(
                    sizes.matches(" *[0-9]{1,9}( *, *[0-9]{1,9}){0,99} *"),
                    "--hidden takes sizes such as 128,64, but got \"" + sizes + "\".");
            hidden = listOf(numbers(sizes));
            Require.that(
                    hidden.equals(earlier.getOrDefault("--hidden", hidden)),
                    "The model has --hidden " + earlier.get("--hidden") + ", which cannot change.");
        }
        if (kind.forClicks() == ModelKind.DCN) {
            crossLayers = crossLayers == null ? USUAL_CROSS_LAYERS : crossLayers;
            Require.that(
                    earlier.getOrDefault("--cross-layers", crossLayers.toString())
                            .equals(crossLayers.toString()),
                    "The model has --cross-layers " + earlier.get("--cross-layers") + ", which cannot change.");
        }
        if (kind == ModelKind.TWO_TOWER) {
            fields = listOf(format.userFields());
            itemFields = listOf(format.itemFields());
        } else if (kind.hasFields()) {
            String learned = earlier.get("--fields");
            List<Integer> kept =
                    learned == null ? List.of() : renumbered(numbers(learned), RecordFormat.ofModel(earlier), format);
            // A checkpoint's tables cannot grow.
            List<Integer> all = restored && learned != null
                    ? kept
                    : Stream.concat(kept.stream(), fieldsOf(format, sample).stream())
                            .distinct()
                            .toList();
            Require.that(
                    !all.isEmpty(),
                    kind.id()
                            + " must know its fields before it starts, and the data has no record with features yet. Start it once there are some"
                            + (format.isTable()
                                    ? ", or name the columns with --categorical, --numeric and --multi."
                                    : "."));
            fields = listOf(all);
            if (!restored) {
                earlierFields = kept.isEmpty() || kept.size() == all.size() ? null : kept.size();
            }
        }
    }

    private static List<Integer> fieldsOf(RecordFormat format, List<SparseExample> sample) {
        return format.isTable()
                ? format.featureFields()
                : "libsvm".equals(format.settings().get("format"))
                        ? List.of(0)
                        : sample.stream()
                                .flatMapToInt(example ->
                                        IntStream.range(0, example.size()).map(example::field))
                                .distinct()
                                .sorted()
                                .boxed()
                                .toList();
    }

    /** A schema that gains columns numbers its crosses anew. */
    private static List<Integer> renumbered(List<Integer> learned, RecordFormat earlier, RecordFormat now) {
        List<RecordFormat.Field> before = earlier.fields();
        List<RecordFormat.Field> after = now.fields();
        List<Integer> found = before.isEmpty()
                ? learned
                : learned.stream()
                        .map(field -> after.indexOf(before.get(field)))
                        .toList();
        if (found.contains(-1)) {
            throw new BadInputException(
                    "The model has an input for each --cross of its training, so those cannot change.");
        }
        return found;
    }

    Learner applyTo(Learner given) {
        Learner learner = hidden == null ? given : given.withHidden(numbers(hidden));
        learner = crossLayers == null ? learner : learner.withCrossLayers(crossLayers);
        learner = rate == null ? learner : learner.withNetRate(rate);
        learner = earlierFields == null ? learner : learner.withEarlierFields(earlierFields);
        if (fields == null) {
            return learner;
        }
        return itemFields == null
                ? learner.withFields(numbers(fields))
                : learner.withTowers(numbers(fields), numbers(itemFields));
    }

    void addTo(GivenOptions options) {
        options.put("--hidden", hidden)
                .put("--cross-layers", crossLayers)
                .put("--net-lr", rate)
                .put("--fields", fields)
                .put("--earlier-fields", earlierFields)
                .put("--item-fields", itemFields);
    }
}
