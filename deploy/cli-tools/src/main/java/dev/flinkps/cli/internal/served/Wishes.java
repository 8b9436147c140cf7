package dev.flinkps.cli.internal.served;

import dev.flinkps.ml.internal.table.Column;
import dev.flinkps.ml.internal.table.RowCells;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What a request for recommendations asks beside its users.
 *
 * @param filter makes the condition on the items, given the catalogue's columns and how a model spells them
 * @param candidates how many items are retrieved, to be ranked or explored
 * @param ranker the name of the model that ranks them
 * @param heads the weight of each of its heads. None for a model with only one
 * @param explore the chance that a place goes to any of the candidates
 */
public record Wishes(
        int top,
        BiFunction<Set<String>, Function<String, Optional<Column>>, Predicate<RowCells>> filter,
        List<String> exclude,
        int candidates,
        Optional<String> ranker,
        Map<String, Double> heads,
        double explore,
        OptionalLong seed) {}
