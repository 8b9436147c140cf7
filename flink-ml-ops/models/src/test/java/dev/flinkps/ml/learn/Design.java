package dev.flinkps.ml.learn;

import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.Spec;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A small model with data for it: one of each kind, and one for each block that a setting adds. */
record Design(String name, ModelKind kind, Learner learner, UnaryOperator<SparseExample> shaping) {
    private static final int HISTORY = 4;
    private static final int SECOND_HISTORY = 5;
    static final List<HeadSpec> HEADS = List.of(
            HeadSpec.of("click", HeadSpec.Kind.BINARY),
            HeadSpec.of("buy", HeadSpec.Kind.BINARY).with("given", "click").with("weight", "2"),
            HeadSpec.of("spend", HeadSpec.Kind.AMOUNT).with("given", "buy"),
            HeadSpec.of("seconds", HeadSpec.Kind.NUMBER),
            HeadSpec.of("shelf", HeadSpec.Kind.CLASS).with("classes", "a,b,c"));

    static Stream<Design> all() {
        return Stream.concat(
                Arrays.stream(ModelKind.values())
                        .map(kind -> new Design(kind.id(), kind, Small.learner(kind), example -> example)),
                blocks());
    }

    static Stream<Design> blocks() {
        return Stream.of(
                withHistories("attention", ModelKind.DCN, Spec.EMPTY),
                withHistories("places", ModelKind.DEEPFM, Spec.EMPTY.with(ModelSettings.POOLING, "places")),
                withHistories("no pooling", ModelKind.DCN, Spec.EMPTY.with(ModelSettings.POOLING, "none")),
                withHistories("towers with histories", ModelKind.TWO_TOWER, Spec.EMPTY),
                withHistories("ranks", ModelKind.DEEPFM, Spec.EMPTY)
                        .changed(learner -> learner.withRankOf(0, 1).withRankOf(1, 4)),
                new Design(
                        "amounts",
                        ModelKind.DEEPFM_REGRESSION,
                        Small.learner(ModelKind.DEEPFM_REGRESSION, Spec.EMPTY.with(ModelSettings.AMOUNTS, true)),
                        example -> example),
                withHeads(ModelKind.LOGISTIC),
                withHeads(ModelKind.FM),
                withHeads(ModelKind.FFM),
                withHeads(ModelKind.DEEPFM),
                withHistories("experts", ModelKind.DCN, Spec.EMPTY.with(ModelSettings.EXPERTS, 2))
                        .withHeads());
    }

    private static Design withHistories(String name, ModelKind kind, Spec more) {
        Learner learner = Small.learner(kind, more).withHistory(HISTORY, 1, 3).withHistory(SECOND_HISTORY, 2, 2);
        return new Design(
                name,
                kind,
                kind.retrieves()
                        ? learner.withTowers(List.of(0, HISTORY, SECOND_HISTORY), List.of(1, 2))
                        : learner.withFields(List.of(0, HISTORY, 1, 2, SECOND_HISTORY)),
                Design::addHistories);
    }

    private static Design withHeads(ModelKind kind) {
        return new Design(kind.id() + " with heads", kind, Small.learner(kind), example -> example).withHeads();
    }

    private Design withHeads() {
        return new Design(name, kind, learner.withHeads(HEADS), example -> addLabels(shaping.apply(example)));
    }

    private Design changed(UnaryOperator<Learner> change) {
        return new Design(name, kind, change.apply(learner), shaping);
    }

    /** From none to more than a history keeps. */
    private static SparseExample addHistories(SparseExample example) {
        Random random = new Random(example.hashCode());
        long[] items = random.longs(random.nextInt(5), 10, 16).toArray();
        long[] keys = LongStream.concat(
                        Arrays.stream(example.flat().keys()),
                        LongStream.concat(Arrays.stream(items), LongStream.of(20, 31)))
                .toArray();
        float[] values = Arrays.copyOf(example.flat().values(), keys.length);
        Arrays.fill(values, example.size(), keys.length, 1);
        int[] fields = Arrays.copyOf(example.flat().fields(), keys.length);
        Arrays.fill(fields, example.size(), keys.length, HISTORY);
        Arrays.fill(fields, keys.length - 2, keys.length, SECOND_HISTORY);
        return new SparseExample(example.label(), keys, values, fields).withId(example.id());
    }

    /** Each head but the first lacks a label now and then. */
    private static SparseExample addLabels(SparseExample example) {
        long user = example.key(0);
        float buy = example.label() * (float) (user % 2);
        float[] labels = {example.label(), buy, buy * (float) (1 + user), (float) example.key(1), (float) (user % 3)};
        int masked = Integer.parseInt(example.id()) % 7;
        if (masked > 0 && masked < labels.length) {
            labels[masked] = Float.NaN;
        }
        return example.withLabels(labels);
    }

    List<SparseExample> examples(int count, long seed) {
        return Small.examples(kind, count, seed).stream().map(shaping).toList();
    }

    @Override
    public String toString() {
        return name;
    }
}
