package dev.flinkps.ml.settings;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.spec.NamedEntries;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.ml.spec.ValueType;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** The feeds of labels that a spec names: one in {@code labels}, or one for each head. */
public final class Feeds {
    static final List<String> KEYS = List.of(
            "labels",
            "backfill-labels",
            "window",
            "label-format",
            "label-columns",
            "label-id",
            "label-time",
            "all-clicks");

    static final ValueType<Map<String, Map<String, String>>> TYPE = new ValueType<>(
            "HEAD,KEY=VALUE...",
            ValueType.Form.NAMED,
            List.of(),
            text -> NamedEntries.parse(text, KEYS),
            NamedEntries::print);

    private Feeds() {}

    /** Whether the spec's labels come after their impressions. */
    public static boolean areIn(Spec spec) {
        return spec.has(JoinSettings.LABELS) || spec.has(JoinSettings.FEEDS);
    }

    /** The spec as if this head's feed were its only one. What the head does not say is as the spec has it. */
    public static Spec ofHead(Spec spec, String head) {
        Spec own = spec.without(List.of(JoinSettings.FEEDS));
        for (Map.Entry<String, String> entry : spec.find(JoinSettings.FEEDS)
                .orElse(Map.of())
                .getOrDefault(head, Map.of())
                .entrySet()) {
            try {
                own = own.withText(
                        AllSettings.named(entry.getKey().equals("window") ? "label-window" : entry.getKey())
                                .orElseThrow(),
                        entry.getValue());
            } catch (BadInputException e) {
                throw new BadInputException("For head \"" + head + "\", " + e.getMessage(), e);
            }
        }
        return own;
    }

    /** Such a spec for each feed. None if the labels are in the records. */
    public static List<Spec> in(Spec spec) {
        return Stream.concat(
                        Stream.of(spec.without(List.of(JoinSettings.FEEDS))),
                        spec.find(JoinSettings.FEEDS).orElse(Map.of()).keySet().stream()
                                .map(head -> ofHead(spec, head)))
                .filter(own -> own.has(JoinSettings.LABELS))
                .toList();
    }

    /** The spec with another location for each head's feed. */
    public static Spec relocated(Spec spec, UnaryOperator<String> change) {
        if (!spec.has(JoinSettings.FEEDS)) {
            return spec;
        }
        Map<String, Map<String, String>> feeds = spec.get(JoinSettings.FEEDS);
        feeds.values().forEach(feed -> feed.computeIfPresent("labels", (key, location) -> change.apply(location)));
        return spec.with(JoinSettings.FEEDS, feeds);
    }
}
