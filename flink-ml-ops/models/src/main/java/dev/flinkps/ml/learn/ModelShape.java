package dev.flinkps.ml.learn;

import static dev.flinkps.ml.learn.ModelSettings.AMOUNTS;
import static dev.flinkps.ml.learn.ModelSettings.CROSS_LAYERS;
import static dev.flinkps.ml.learn.ModelSettings.EXPERTS;
import static dev.flinkps.ml.learn.ModelSettings.FIELDS;
import static dev.flinkps.ml.learn.ModelSettings.FIELD_RANKS;
import static dev.flinkps.ml.learn.ModelSettings.HIDDEN;
import static dev.flinkps.ml.learn.ModelSettings.ITEM_FIELDS;
import static dev.flinkps.ml.learn.ModelSettings.L1;
import static dev.flinkps.ml.learn.ModelSettings.L2;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.NET;
import static dev.flinkps.ml.learn.ModelSettings.POOLING;
import static dev.flinkps.ml.learn.ModelSettings.RANK;
import static dev.flinkps.ml.learn.ModelSettings.RANKS;
import static dev.flinkps.ml.learn.ModelSettings.SCALE;
import static dev.flinkps.ml.learn.ModelSettings.SHARING;
import static dev.flinkps.ml.learn.ScheduleSettings.NEGATIVE_RATE;
import static dev.flinkps.ml.learn.ScheduleSettings.STRATEGY;
import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;
import static dev.flinkps.ml.spec.ColumnSettings.HEADS;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.design.Architecture;
import dev.flinkps.ml.internal.design.Body;
import dev.flinkps.ml.internal.design.Head;
import dev.flinkps.ml.internal.formulas.EmbeddingFormula;
import dev.flinkps.ml.internal.formulas.Outputs;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.given.UserClasses;
import dev.flinkps.ml.internal.nets.Net;
import dev.flinkps.ml.internal.nets.Pooling;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** For the library's own use: what a spec says of a model's inputs and heads. It may change with any release. */
public record ModelShape(Spec spec) implements Serializable {
    /** All that scoring needs to know. */
    static final List<Setting<?>> SETTINGS = List.of(
            MODEL,
            RANK,
            FIELDS,
            ITEM_FIELDS,
            HIDDEN,
            CROSS_LAYERS,
            CLASSES,
            HEADS,
            AMOUNTS,
            SHARING,
            FIELD_RANKS,
            POOLING,
            EXPERTS,
            NET,
            ModelSettings.GROWTH);

    /** None unless they have names. */
    public List<HeadSpec> heads() {
        return spec.find(HEADS).orElse(List.of());
    }

    /** Those of them that have not been dropped. */
    public List<HeadSpec> liveHeads() {
        return heads().stream().filter(head -> !head.isDropped()).toList();
    }

    /** Whether the heads are other than the one that the model's kind names. */
    public boolean hasOwnHeads() {
        return spec.has(HEADS) || spec.is(AMOUNTS);
    }

    /** The kind whose defaults suit it. Own heads are learned as the nets' are, without scaling, and each in a unit of its own. */
    public ModelKind learnsAs() {
        ModelKind kind = spec.get(MODEL);
        return !hasOwnHeads() ? kind : kind.body() == Body.FM ? ModelKind.FM_REGRESSION : withHead(kind, Head.BINARY);
    }

    private static ModelKind withHead(ModelKind kind, Head head) {
        return Arrays.stream(ModelKind.values())
                .filter(other -> other.body() == kind.body() && other.head() == head)
                .findAny()
                .orElse(head == Head.CLASSES ? ModelKind.SOFTMAX : kind);
    }

    /** The kind of model whose predictions are like this head's. */
    public ModelKind kindOf(HeadSpec head) {
        return withHead(spec.get(MODEL), Head.of(head.kind().orElse(HeadSpec.Kind.BINARY)));
    }

    /** Likewise for the first head, or the only one. */
    public ModelKind kind() {
        return heads().isEmpty() ? spec.get(MODEL) : kindOf(heads().get(0));
    }

    /** The labels that a head's predictions stand for, by its number. None unless it predicts classes. */
    public List<String> classesOf(int head) {
        return !heads().isEmpty()
                ? heads().get(head).classes()
                : spec.get(MODEL).hasManyClasses()
                        ? spec.find(CLASSES).orElse(List.of()).stream()
                                .map(String::strip)
                                .toList()
                        : List.of();
    }

    public List<RecordFormat.Sharing> sharing() {
        List<Integer> numbers = spec.find(SHARING).orElse(List.of());
        return IntStream.range(0, numbers.size() / 3)
                .mapToObj(at ->
                        new RecordFormat.Sharing(numbers.get(3 * at), numbers.get(3 * at + 1), numbers.get(3 * at + 2)))
                .toList();
    }

    public Spec withSharing(List<RecordFormat.Sharing> sharing) {
        return sharing.isEmpty()
                ? spec.without(List.of(SHARING))
                : spec.with(
                        SHARING,
                        sharing.stream()
                                .flatMap(shared -> Stream.of(shared.field(), shared.owner(), shared.length()))
                                .toList());
    }

    public Map<Integer, Integer> ranks() {
        List<Integer> numbers = spec.find(FIELD_RANKS).orElse(List.of());
        Map<Integer, Integer> ranks = new TreeMap<>();
        IntStream.range(0, numbers.size() / 2).forEach(at -> ranks.put(numbers.get(2 * at), numbers.get(2 * at + 1)));
        return ranks;
    }

    public Spec withRanks(Map<Integer, Integer> ranks) {
        ranks.values().forEach(rank -> RANK.parse(rank.toString()));
        return ranks.isEmpty()
                ? spec.without(List.of(FIELD_RANKS))
                : spec.with(
                        FIELD_RANKS,
                        ranks.entrySet().stream()
                                .flatMap(rank -> Stream.of(rank.getKey(), rank.getValue()))
                                .toList());
    }

    /** Refuses what the model has no use for, which it would otherwise leave out without a sign. */
    public void check() {
        ModelKind kind = spec.get(MODEL);
        String notFor = ", and not for " + kind.id() + ".";
        Require.that(
                !spec.has(HEADS) || (kind.head().hasMarginLoss() && !kind.takesRatings()),
                "`heads`, or several labels, are for logistic, linear, fm, ffm, deepfm and dcn" + notFor);
        Require.that(
                !spec.is(AMOUNTS) || (kind.isRegression() && !kind.takesRatings() && !spec.has(HEADS)),
                "`amounts` is for a regression without `heads`. Give a head the kind amount instead.");
        Require.that(
                !hasOwnHeads() || takesOwnHeads(),
                "A model with `heads` or `amounts` takes no `l1`, `scale`, `negative-rate` or other `strategy`, and without factors no `l2`.");
        Require.that(
                sharing().isEmpty() || kind.hasNet() || kind.retrieves(),
                "`sequence` and `share` are for deepfm, dcn and two-tower" + notFor);
        Require.that(
                kind.hasNet()
                        || spec.only(List.of(RANKS, FIELD_RANKS, POOLING, EXPERTS, NET))
                                .isEmpty(),
                "`ranks`, `pooling`, `experts` and `net` are for deepfm and dcn" + notFor);
        Require.that(
                !spec.has(POOLING) || sharing().stream().anyMatch(shared -> shared.length() > 0),
                "`pooling` needs `sequence`.");
        Require.that(!spec.has(EXPERTS) || !spec.has(NET), "Give `experts` or `net`, not both.");
        Require.that(
                sharing().stream().noneMatch(shared -> ranks().containsKey(shared.field())),
                "A column that shares embeddings has their length. In `ranks`, name the column that owns them.");
    }

    public boolean takesOwnHeads() {
        return spec.get(L1) == 0
                && !spec.is(SCALE)
                && spec.get(NEGATIVE_RATE) == 1
                && spec.get(STRATEGY) == ScheduleSettings.Strategy.PS
                && (spec.get(MODEL).hasRank() || spec.find(L2).orElse(0.0) == 0);
    }

    /** The net is the user's, or null. */
    public Architecture architecture(@Nullable Net net) {
        Outputs outputs = spec.has(HEADS)
                ? Outputs.of(heads())
                : Outputs.of(
                        spec.is(AMOUNTS)
                                ? HeadSpec.Kind.AMOUNT
                                : spec.get(MODEL).isRegression() ? HeadSpec.Kind.NUMBER : HeadSpec.Kind.BINARY);
        return new Architecture(
                spec.get(FIELDS),
                spec.get(ITEM_FIELDS),
                spec.get(HIDDEN),
                spec.get(CROSS_LAYERS),
                sharing(),
                Pooling.valueOf(spec.get(POOLING).toUpperCase(Locale.ROOT)),
                ranks(),
                spec.find(EXPERTS).orElse(0),
                outputs,
                net,
                spec.find(ModelSettings.GROWTH).orElse(List.of()));
    }

    /** Null unless the spec names one. A class with other constructors may have been trained in another shape than it would be given here. */
    @Nullable
    DenseNet ownNet() {
        if (!spec.has(NET)) {
            return null;
        }
        try {
            DenseNet net = UserClasses.create(NET.toString(), spec.get(NET), DenseNet.class);
            Require.that(net.getClass().getConstructors().length == 1, "Its class has several constructors.");
            return net;
        } catch (BadInputException e) {
            throw new BadInputException(
                    "The model has a net of its own. " + e.getMessage()
                            + (e.getCause() instanceof ClassNotFoundException
                                    ? ""
                                    : " It must be a public class whose only constructor has no arguments. Otherwise only the predictor of the Learner that trained it can score it."),
                    e);
        }
    }

    /** As logistic regression takes them in a trial of rates: without histories, and with the label of the first head that predicts a chance. */
    List<SparseExample> forTrial(List<SparseExample> sample) {
        int head = heads().isEmpty()
                ? 0
                : IntStream.range(0, heads().size())
                        .filter(at -> heads().get(at)
                                .kind()
                                .filter(HeadSpec.Kind::hasChance)
                                .isPresent())
                        .findFirst()
                        .orElse(-1);
        Set<Integer> histories = sharing().stream()
                .filter(shared -> shared.length() > 0)
                .map(RecordFormat.Sharing::field)
                .collect(Collectors.toSet());
        return head < 0
                ? List.of()
                : sample.stream()
                        .map(example -> EmbeddingFormula.squashed(example.withLabel(example.label(head)), histories))
                        .toList();
    }
}
