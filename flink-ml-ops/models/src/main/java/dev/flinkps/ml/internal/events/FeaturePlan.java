package dev.flinkps.ml.internal.events;

import static dev.flinkps.ml.spec.ColumnSettings.STEP;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.parser.FeatureColumns;
import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.parser.Roles;
import dev.flinkps.ml.internal.text.Cells;
import dev.flinkps.ml.spec.FeatureSpec;
import dev.flinkps.table.Keys;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.Int2IntOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A format's features, as what must be kept for them. The features that go by the same columns are a <em>group</em>, and share one row for each
 * key. The last group has a single row, with the totals over all keys that rates need. Immutable.
 */
public final class FeaturePlan {
    /** The key of the totals' row. No other row has it, and 0 stands for a missing key. */
    public static final long TOTALS = 1;

    /** How many records with the rate over all keys a key's own are mixed with. */
    static final double PRIOR_RECORDS = 5;

    /** @param tallies the numbers of those in its rows */
    record Group(int tag, List<String> by, IntArrayList tallies) {}

    /** @param tally the number of its only one, or for a rate that of the hits, which those of all records follow */
    record Feature(String name, int tag, FeatureSpec.Kind kind, int group, int tally) {}

    final FeatureColumns columns;
    final List<Group> groups = new ArrayList<>();
    final List<Tally> tallies = new ArrayList<>();
    final List<Feature> features = new ArrayList<>();
    private final long stepMillis;

    /** By tag: the number of a group, a tally or a feature. */
    private final Int2IntOpenHashMap numbers = new Int2IntOpenHashMap();

    public FeaturePlan(Format format) {
        columns = new FeatureColumns(Roles.of(format));
        stepMillis = format.spec().get(STEP).toMillis();
        numbers.defaultReturnValue(-1);
        format.features().forEach(this::add);
        Group totals = new Group(tagOf("totals", groups.size()), List.of(), new IntArrayList());
        features.stream()
                .filter(feature -> feature.kind == FeatureSpec.Kind.RATE)
                .forEach(rate -> totals.tallies.addAll(IntArrayList.of(rate.tally, rate.tally + 1)));
        groups.add(totals);
    }

    private int tagOf(String definition, int number) {
        int tag = (int) HashCommon.murmurHash3(Keys.of(stepMillis + " " + definition));
        if (numbers.put(tag, number) >= 0) {
            throw new BadInputException("Two features cannot be told apart by their hashes. Rename one.");
        }
        return tag;
    }

    private void add(FeatureSpec spec) {
        List<String> by = spec.by().stream().map(Cells::normalized).sorted().toList();
        int group = groups.stream().map(Group::by).toList().indexOf(by);
        if (group < 0) {
            group = groups.size();
            groups.add(new Group(tagOf("by " + by, group), by, new IntArrayList()));
        }
        // Stored rows depend on this text.
        String definition = String.join(
                "\n",
                Cells.normalized(spec.name()),
                spec.kind().name(),
                spec.column().map(Cells::normalized).orElse(""),
                String.join(",", by),
                spec.where()
                        .map(where -> Cells.normalized(where.column()) + where.comparison() + where.value())
                        .orElse(""),
                spec.length() + " "
                        + spec.halfLife()
                                .or(spec::within)
                                .map(Duration::toMillis)
                                .orElse(0L));
        features.add(new Feature(
                Cells.normalized(spec.name()), tagOf(definition, features.size()), spec.kind(), group, tallies.size()));
        boolean counts = spec.kind() == FeatureSpec.Kind.COUNT || spec.kind() == FeatureSpec.Kind.RATE;
        Optional<FeatureSpec.Condition> isTrue =
                spec.column().filter(unused -> counts).map(column -> new FeatureSpec.Condition(column, "", ""));
        addTally(spec, definition + " own", group, isTrue, spec.column().filter(unused -> !counts));
        if (spec.kind() == FeatureSpec.Kind.RATE) {
            addTally(spec, definition + " rows", group, Optional.empty(), Optional.empty());
        }
    }

    private void addTally(
            FeatureSpec spec,
            String definition,
            int group,
            Optional<FeatureSpec.Condition> isTrue,
            Optional<String> column) {
        groups.get(group).tallies.add(tallies.size());
        tallies.add(new Tally(
                tagOf(definition, tallies.size()),
                group,
                Stream.concat(isTrue.stream(), spec.where().stream())
                        .map(given -> Condition.of(given, columns.labelOf(given.column())))
                        .toList(),
                column.orElse(null),
                column.map(columns::labelOf).orElse(-1),
                spec.halfLife()
                        .map(life -> (double) stepMillis / (double) life.toMillis())
                        .orElse(0.0),
                spec.length(),
                spec.within()
                        .map(span -> Math.max(1, span.toMillis() / stepMillis))
                        .orElse(Long.MAX_VALUE)));
    }

    /** Refuses what cannot be computed, or would give a label away. */
    public void check(boolean labelsComeLater) {
        for (Feature feature : features) {
            Tally tally = tallies.get(feature.tally);
            List<Condition> ofLabels = tally.conditions().stream()
                    .filter(condition -> condition.label() >= 0)
                    .toList();
            require(
                    feature,
                    groups.get(feature.group).by.stream().allMatch(by -> columns.labelOf(by) < 0),
                    "goes by a label, which would give that away.");
            require(
                    feature,
                    tally.conditions().stream()
                            .noneMatch(condition -> condition.comparesSizes() && condition.comparesTexts()),
                    "must compare its column with a number.");
            if (labelsComeLater) {
                require(
                        feature,
                        ofLabels.stream().allMatch(condition -> condition.label() == tally.label())
                                && (tally.columnLabel() < 0 || tally.columnLabel() == tally.label()),
                        "needs the labels of two feeds, but an event comes from one.");
                require(
                        feature,
                        ofLabels.stream().noneMatch(condition -> condition.comparesTexts() || condition.holdsFor(0))
                                && (tally.length() == 0 || tally.columnLabel() < 0),
                        "depends on a label that does not come, but only the labels above 0 in a feed are events.");
            }
        }
    }

    private static void require(Feature feature, boolean holds, String problem) {
        if (!holds) {
            throw new BadInputException("The feature \"" + feature.name + "\" " + problem);
        }
    }

    public long stepOf(long time) {
        return Math.floorDiv(time, stepMillis);
    }

    public long startOf(long step) {
        return step * stepMillis;
    }

    /** Without that of the totals, whose number this is. */
    public int groups() {
        return groups.size() - 1;
    }

    /** The key of a row in the group whose columns have these names, in the order of {@link #columnsOf}. It is 0 if one is empty. */
    public long keyOf(int group, List<String> values) {
        long key = Keys.of("") ^ groups.get(group).tag();
        for (String name : values) {
            key = name.isEmpty() || key == 0 ? 0 : Keys.extend(key + name.length(), name);
        }
        return key == TOTALS ? key + 1 : key;
    }

    /** Those that a group goes by. */
    public List<String> columnsOf(int group) {
        return groups.get(group).by();
    }

    public List<String> names() {
        return features.stream().map(Feature::name).toList();
    }

    public int features() {
        return features.size();
    }

    /** It changes with the feature's definition. */
    public int tagOfFeature(int feature) {
        return features.get(feature).tag;
    }

    /** The number of the group, the tally or the feature that has this tag. It is -1 for one that has been dropped. */
    public int numberOf(int tag) {
        return numbers.get(tag);
    }

    /** Whether any feature needs this head's label. */
    public boolean needsLabel(int head) {
        return tallies.stream().anyMatch(tally -> tally.label() == head);
    }
}
