package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.learn.ModelSettings.AMOUNTS;
import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.settings.JoinSettings.FEEDS;
import static dev.flinkps.ml.settings.JoinSettings.LABELS;
import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;
import static dev.flinkps.ml.spec.ColumnSettings.HEADS;
import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.POSITIVE;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.settling.Origin;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.settings.Feeds;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Spec;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Settles which heads a job has, as far as that needs no data. */
final class HeadChoice {
    private HeadChoice() {}

    /** Turns several labels into heads, and takes over those of the run that it goes on from. */
    static Spec settle(Spec given, Origin origin) {
        List<HeadSpec> heads = headsIn(given);
        List<HeadSpec> earlier = origin.spec().find(HEADS).orElse(List.of());
        if (origin.spec().has(MODEL) && !(heads.isEmpty() && !given.has(LABEL))) {
            Require.that(
                    heads.size() == earlier.size()
                            && IntStream.range(0, heads.size()).allMatch(at -> agree(heads.get(at), earlier.get(at))),
                    "The model has "
                            + origin.spec()
                                    .text(HEADS)
                                    .map(text -> "the `heads` " + text)
                                    .orElse("no `heads`") + ". Only their weights and their feeds can change.");
        }
        if (heads.isEmpty() && earlier.isEmpty()) {
            Require.that(!given.has(FEEDS), "`feeds` needs `heads`.");
            return given;
        }
        Require.that(
                !given.has(POSITIVE) && !given.has(CLASSES),
                "With several labels, give `positive` and `classes` under each of the `heads`.");
        List<HeadSpec> settled = earlier.isEmpty()
                ? heads.stream().map(head -> withKind(head, given)).toList()
                : IntStream.range(0, earlier.size())
                        .mapToObj(at -> heads.isEmpty()
                                        || !heads.get(at).entries().containsKey("weight")
                                ? earlier.get(at)
                                : earlier.get(at)
                                        .with(
                                                "weight",
                                                String.valueOf(heads.get(at).weight())))
                        .toList();
        if (Feeds.areIn(given)) {
            requireFeeds(settled, given);
        }
        return given.without(List.of(LABEL)).with(HEADS, settled);
    }

    private static List<HeadSpec> headsIn(Spec given) {
        Require.that(!given.has(HEADS) || !given.has(LABEL), "Give `label` or `heads`, not both.");
        return given.find(LABEL)
                .filter(label -> label.contains(","))
                .map(HEADS::parse)
                .or(() -> given.find(HEADS))
                .orElse(List.of());
    }

    private static boolean agree(HeadSpec given, HeadSpec earlier) {
        return given.name().equals(earlier.name())
                && given.entries().entrySet().stream()
                        .allMatch(entry -> entry.getKey().equals("weight")
                                || entry.getValue()
                                        .equalsIgnoreCase(
                                                entry.getKey().equals("label")
                                                        ? earlier.label()
                                                        : earlier.entries().get(entry.getKey())));
    }

    /** Labels that come later are in no sample of the records, so the model's kind decides for them. */
    private static HeadSpec withKind(HeadSpec head, Spec spec) {
        if (head.kind().isPresent() || !Feeds.areIn(spec)) {
            return head;
        }
        return head.withKind(spec.get(MODEL).isRegression() ? HeadSpec.Kind.AMOUNT : HeadSpec.Kind.BINARY);
    }

    private static void requireFeeds(List<HeadSpec> heads, Spec spec) {
        List<String> names = heads.stream().map(HeadSpec::name).toList();
        spec.find(FEEDS)
                .orElse(Map.of())
                .keySet()
                .forEach(name -> Require.that(
                        names.contains(name), "`feeds` names \"" + name + "\", but the heads are " + names + "."));
        for (HeadSpec head : heads) {
            Require.that(
                    Feeds.ofHead(spec, head.name()).has(LABELS),
                    "Head \"" + head.name()
                            + "\" has no feed. Once one head has its labels in a feed, each needs one.");
            Require.that(
                    head.kind().filter(HeadSpec.Kind::hasChance).isPresent(),
                    "Head \"" + head.name()
                            + "\" has a feed, in which no record means 0. So it must be binary or an amount.");
        }
    }

    /** A regression on late labels has amounts, unless its first labels or its settings rule them out. */
    static Spec withAmounts(Spec spec, List<SparseExample> sample, Origin origin, Consumer<String> decisions) {
        if (!spec.has(LABELS)
                || spec.has(HEADS)
                || spec.has(AMOUNTS)
                || !spec.get(MODEL).isRegression()
                || origin.kind() != Origin.Kind.NOTHING
                || !new ModelShape(spec).takesOwnHeads()
                || sample.stream().anyMatch(example -> example.label() < 0)) {
            return spec;
        }
        decisions.accept(
                "The labels are taken as amounts, so no prediction is below 0. `no-amounts` learns them as plain numbers.");
        return spec.with(AMOUNTS, true);
    }
}
