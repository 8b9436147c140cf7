package dev.flinkps.ml.internal.formulas;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.batch.ColumnBatch;
import dev.flinkps.ml.internal.updates.LabelMoments;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.worker.Rows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A model's heads. An example's scores are as many as their margins, and then one more for each head. */
public record Outputs(List<HeadOutput> heads) implements Serializable {
    /** Each takes a weight in every row. */
    private static final int MOST_MARGINS = 128;

    /** For a model whose only head has no name. */
    public static Outputs of(HeadSpec.Kind kind) {
        return of(List.of(HeadSpec.of("", kind)));
    }

    public static Outputs of(List<HeadSpec> specs) {
        int all = specs.stream().mapToInt(Outputs::marginsOf).sum();
        if (all > MOST_MARGINS) {
            throw new BadInputException(
                    "The heads have " + all + " outputs and classes together, past the limit of " + MOST_MARGINS + ".");
        }
        List<HeadOutput> heads = new ArrayList<>();
        int first = 0;
        for (HeadSpec spec : specs) {
            int parent = spec.parentAmong(specs);
            heads.add(new HeadOutput(
                    spec.name(),
                    heads.size(),
                    spec.kind().orElseThrow(),
                    first,
                    marginsOf(spec),
                    all + heads.size(),
                    spec.weight(),
                    parent,
                    parent < 0 ? -1 : heads.get(parent).first(),
                    spec.isDropped()));
            first += marginsOf(spec);
        }
        return new Outputs(List.copyOf(heads));
    }

    private static int marginsOf(HeadSpec spec) {
        HeadSpec.Kind kind = spec.kind().orElse(HeadSpec.Kind.CLASS);
        if (kind == HeadSpec.Kind.CLASS && spec.classes().isEmpty()) {
            throw new BadInputException("Head \"" + spec.name()
                    + "\" needs its kind, or its classes. A format with a schema has settled them.");
        }
        return kind == HeadSpec.Kind.CLASS ? spec.classes().size() : kind == HeadSpec.Kind.AMOUNT ? 2 : 1;
    }

    /** The same with only the first heads, for the shapes of their tables. */
    public Outputs upTo(int count) {
        return new Outputs(heads.subList(0, count));
    }

    public int margins() {
        HeadOutput last = heads.get(heads.size() - 1);
        return last.first() + last.margins();
    }

    public boolean hasMoments() {
        return heads.stream().anyMatch(HeadOutput::hasMoments);
    }

    /** Each head's mean and then its deviation, from rows that were requested by the heads' numbers. */
    double[] momentsIn(Rows rows) {
        double[] moments = new double[2 * heads.size()];
        for (HeadOutput head : heads) {
            if (head.hasMoments()) {
                moments[2 * head.number()] = rows.value(head.number(), LabelMoments.MEAN);
                moments[2 * head.number() + 1] = rows.value(head.number(), LabelMoments.DEVIATION);
            }
        }
        return moments;
    }

    double[] scoresOf(double[] margins, double[] moments) {
        double[] scores = new double[margins.length + heads.size()];
        for (int head = 0; head < heads.size(); head++) {
            heads.get(head).score(margins, moments[2 * head], moments[2 * head + 1], scores);
        }
        return scores;
    }

    /** The labels in a batch that count towards a head's moments. */
    static double[] measured(ColumnBatch batch, HeadOutput head) {
        return IntStream.range(0, head.hasMoments() ? batch.rows() : 0)
                .filter(batch::isLearned)
                .mapToDouble(row -> batch.example(row).label(head.number()))
                .filter(label -> head.measures((float) label))
                .map(label -> head.kind() == HeadSpec.Kind.BINARY ? (label > 0 ? 1 : 0) : label)
                .toArray();
    }
}
