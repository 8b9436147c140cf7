package dev.flinkps.cli.internal.served;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/**
 * A recommended item.
 *
 * @param probability that it got its place, given the items above it
 */
public record Pick(String item, float score, double probability) {
    /** Fills each place with the best candidate that is left, or by this chance with any of those. */
    static List<Pick> explored(List<Pick> bestFirst, int count, double chance, SplittableRandom random) {
        List<Pick> left = new ArrayList<>(bestFirst);
        List<Pick> picks = new ArrayList<>();
        while (picks.size() < count && !left.isEmpty()) {
            int place = random.nextDouble() < chance ? random.nextInt(left.size()) : 0;
            double probability = chance / left.size() + (place == 0 ? 1 - chance : 0);
            Pick pick = left.remove(place);
            picks.add(new Pick(pick.item, pick.score, probability));
        }
        return picks;
    }
}
