package dev.flinkps.cli.internal.served;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.retrieve.Candidate;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.learn.Predictor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Orders the candidates of one request by a model's head, or by a weighted sum of its heads. */
final class Ranker {
    final ModelState model;
    private final double[] weights;
    private final Problems problems;

    Ranker(ModelState model, Map<String, Double> heads, Problems problems) {
        this.model = model;
        this.problems = problems;
        Predictor predictor = model.scorer().predictor();
        Require.that(
                !heads.isEmpty() || !predictor.hasSeveralHeads(),
                "Model " + model.name() + " has the heads " + predictor.heads()
                        + ". Say in \"heads\" how much each counts.");
        List<Predictor> all = predictor.byHead();
        weights = new double[all.size()];
        weights[0] = heads.isEmpty() ? 1 : 0;
        heads.forEach((name, weight) ->
                weights[predictor.heads().indexOf(predictor.head(name).heads().get(0))] += weight);
        for (int head = 0; head < weights.length; head++) {
            Require.that(
                    weights[head] == 0
                            || !(all.get(head).kind().hasManyClasses()
                                    || all.get(head).kind().hasHingeLoss()),
                    "Model " + model.name() + " predicts classes, which have no order to rank by.");
        }
    }

    /**
     * Best first. A candidate whose own columns cannot be read is left out.
     *
     * @param idColumn gets each item's name, unless the catalogue has it
     * @param counted hears each example before it is scored
     */
    List<Pick> rank(
            List<RowCells> user,
            List<Candidate> candidates,
            String idColumn,
            Set<String> ofItems,
            Consumer<SparseExample> counted) {
        String id = model.scorer().predictor().kind().takesRatings() ? "item" : idColumn;
        requireColumns(user, id, ofItems);
        List<Candidate> read = new ArrayList<>();
        List<SparseExample> examples = new ArrayList<>();
        List<RowCells> parts = new ArrayList<>(user);
        List<String> failures = new ArrayList<>();
        for (Candidate candidate : candidates) {
            RowCells cells = candidate.cells();
            if (cells == null) {
                continue;
            }
            parts.subList(user.size(), parts.size()).clear();
            parts.add(cells.only(model::knows));
            if (model.knows(id) && !cells.names().contains(id)) {
                parts.add(RowCells.of(id, candidate.name()));
            }
            try {
                examples.add(model.scorer().exampleOf(parts));
                read.add(candidate);
            } catch (BadInputException e) {
                failures.add("Model " + model.name() + " cannot rank the item " + BadLine.quoted(candidate.name())
                        + ". " + e.getMessage());
                continue;
            }
            counted.accept(examples.get(examples.size() - 1));
        }
        // If none can be read, the fault is in what they share.
        if (examples.isEmpty() && !failures.isEmpty()) {
            throw new BadInputException(failures.get(0));
        }
        failures.forEach(problems::report);
        return sorted(
                read,
                model.scorer().predictor().scoreHeads(examples, model.scorer().values()));
    }

    /** A column that neither the request nor the catalogue has would count as missing for every item, and nobody would notice. */
    private void requireColumns(List<RowCells> user, String id, Set<String> ofItems) {
        List<String> names = Stream.of(
                        user.stream().flatMap(part -> part.names().stream()), ofItems.stream(), Stream.of(id))
                .flatMap(some -> some)
                .toList();
        try {
            model.scorer().format().requireUsualColumnsAmong(names);
        } catch (BadInputException e) {
            throw new BadInputException(
                    "Model " + model.name() + " ranks by the columns of the request and of the catalogue. "
                            + String.valueOf(e.getMessage()).replace("NULL", "null") + " The request has "
                            + BadLine.quoted(user.stream()
                                    .flatMap(part -> part.names().stream())
                                    .toList()) + ".",
                    e);
        }
    }

    private List<Pick> sorted(List<Candidate> candidates, float[][] scores) {
        List<Pick> picks = new ArrayList<>();
        for (int at = 0; at < candidates.size(); at++) {
            double sum = 0;
            for (int head = 0; head < weights.length; head++) {
                sum += weights[head] == 0 ? 0 : weights[head] * scores[head][at];
            }
            if (!Float.isFinite((float) sum)) {
                throw new BadInputException(
                        "Its values or the heads' weights are so large that a score is not finite.");
            }
            picks.add(new Pick(candidates.get(at).name(), (float) sum, 1));
        }
        // Equal ones keep the order of their retrieval.
        picks.sort(Comparator.comparingDouble(pick -> -pick.score()));
        return picks;
    }
}
