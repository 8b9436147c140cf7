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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Settles which heads a job has, as far as that needs no data. */
final class HeadChoice {
    private HeadChoice() {}

    /** Turns several labels into heads, and takes over those of the run that it goes on from. */
    static Spec settle(Spec given, Origin origin, boolean isStream) {
        List<HeadSpec> earlier = origin.spec().find(HEADS).orElse(List.of());
        // A single label that is one of the heads says that the others are dropped.
        List<HeadSpec> heads = !earlier.isEmpty() && given.has(LABEL) ? HEADS.parse(given.get(LABEL)) : headsIn(given);
        if (origin.spec().has(MODEL) && !heads.isEmpty()) {
            Require.that(
                    !earlier.isEmpty(),
                    "The model has no `heads`, and its rows have no room for any. Train a new one beside it, with `backfill` to give it the history. One that starts with `heads`, even with a single one, can gain more.");
            requireAgreeing(heads, earlier, isStream && origin.isRestore());
        }
        if (heads.isEmpty() && earlier.isEmpty()) {
            Require.that(!given.has(FEEDS), "`feeds` needs `heads`.");
            return given;
        }
        Require.that(
                !given.has(POSITIVE) && !given.has(CLASSES),
                "With several labels, give `positive` and `classes` under each of the `heads`.");
        List<HeadSpec> settled = new ArrayList<>();
        for (HeadSpec head : earlier) {
            Optional<HeadSpec> now = named(head.name(), heads);
            settled.add(
                    heads.isEmpty()
                            ? head
                            : now.isEmpty() || now.get().isDropped()
                                    ? head.with("dropped", "true")
                                    : now.get().entries().containsKey("weight")
                                            ? head.with(
                                                    "weight",
                                                    String.valueOf(now.get().weight()))
                                            : head);
        }
        heads.stream()
                .filter(head -> named(head.name(), earlier).isEmpty())
                .forEach(head -> settled.add(withKind(head, given)));
        List<HeadSpec> live = settled.stream().filter(head -> !head.isDropped()).toList();
        Require.that(!live.isEmpty(), "All `heads` are dropped.");
        live.forEach(head -> head.given()
                .ifPresent(parent -> Require.that(
                        named(parent, live).isPresent(),
                        "Head \"" + head.name() + "\" is given \"" + parent
                                + "\", which therefore cannot be dropped alone.")));
        if (Feeds.areIn(given)) {
            requireFeeds(live, given);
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

    private static Optional<HeadSpec> named(String name, List<HeadSpec> heads) {
        return heads.stream().filter(head -> head.name().equals(name)).findAny();
    }

    private static void requireAgreeing(List<HeadSpec> heads, List<HeadSpec> earlier, boolean mayChange) {
        String has = "The model has the `heads` " + HEADS.type().printer().apply(earlier) + ". ";
        Require.that(
                mayChange
                        || heads.stream()
                                .filter(head -> !head.isDropped())
                                .map(HeadSpec::name)
                                .toList()
                                .equals(earlier.stream()
                                        .filter(head -> !head.isDropped())
                                        .map(HeadSpec::name)
                                        .toList()),
                has + "Only their weights and their feeds can change, except in a stream with `resume`.");
        for (HeadSpec head : heads) {
            named(head.name(), earlier)
                    .ifPresent(before -> Require.that(
                            agree(head, before) && (head.isDropped() || !before.isDropped()),
                            has + "Only their weights and their feeds can change. Give head \"" + head.name()
                                    + "\" a new name, so that it starts afresh."));
        }
    }

    private static boolean agree(HeadSpec given, HeadSpec earlier) {
        return given.name().equals(earlier.name())
                && given.entries().entrySet().stream()
                        .allMatch(entry -> Set.of("weight", "dropped").contains(entry.getKey())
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
