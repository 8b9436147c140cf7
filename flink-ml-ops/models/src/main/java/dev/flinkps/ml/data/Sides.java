package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** In implicit feedback, which columns are the user's and which are the item's. A side is named as its setting is. */
record Sides(Roles roles) {
    static final String USER = "user";
    static final String ITEM = "item";
    static final List<String> BOTH = List.of(USER, ITEM);

    private static final String NO_SIDE =
            "The first records do not show whether these columns describe the user or the item, so they are left out: ";
    private static final String COLUMNS = "-columns";
    private static final Pattern OF_USER = Pattern.compile("(user|customer|member)[ _.-].+");
    private static final Pattern OF_ITEM = Pattern.compile("(item|movie|film|product|book|song|track|article)[ _.-].+");

    static boolean applyTo(RecordFormat format) {
        return format.get("feedback").isPresent();
    }

    String idOf(String side, List<String> names) {
        return roles.listed(side, names).stream().findFirst().orElse(side);
    }

    List<String> furtherOf(String side, List<String> names) {
        return roles.listed(side + COLUMNS, names);
    }

    /** Whether the column is one of this side's further ones, or is nested in one. */
    boolean isFurther(String side, String column, List<String> names) {
        return !column.equals(idOf(USER, names))
                && !column.equals(idOf(ITEM, names))
                && furtherOf(side, names).stream().anyMatch(name -> Names.isOrHolds(name, column));
    }

    /** The id's field comes first. */
    List<Integer> fieldsOf(String side) {
        Schema schema = roles.schema();
        int id = schema.placeOf(idOf(side, List.of()));
        if (!applyTo(roles.format()) || id < 0) {
            throw new BadInputException(
                    "The format has no column for the " + side + ": it is not of implicit feedback.");
        }
        return IntStream.concat(
                        IntStream.of(id),
                        IntStream.range(0, schema.columns().size())
                                .filter(field ->
                                        schema.columns().get(field).kind().isFeature()
                                                && isFurther(
                                                        side,
                                                        schema.columns()
                                                                .get(field)
                                                                .name(),
                                                        List.of())))
                .boxed()
                .toList();
    }

    /** The format with the settings that were left to the sample. */
    RecordFormat settledOn(TableSample sample, Consumer<String> warnings) {
        RecordFormat format = roles.format();
        List<String> names = List.copyOf(sample.cells().keySet());
        if (Stream.of("cross", "id").anyMatch(setting -> format.get(setting).isPresent())) {
            throw new BadInputException("Implicit feedback takes neither the setting `cross` nor the setting `id`.");
        }
        if (names.isEmpty()) {
            return format;
        }
        List<String> free = new ArrayList<>(names);
        int label = roles.label(names);
        free.removeIf(name -> names.indexOf(name) == label || Names.isRowIndex(name));
        Stream.of("ignore", "weight", USER, ITEM, USER + COLUMNS, ITEM + COLUMNS)
                .flatMap(setting -> roles.listed(setting, names).stream())
                .forEach(given -> free.removeIf(name -> Names.isOrHolds(given, name)));
        if (!roles.schema().columns().isEmpty()) {
            // A model that learns on keeps its sides, and only its new columns need one.
            free.removeIf(name -> roles.schema().placeOf(name) >= 0);
            return withSidesFor(
                    free,
                    format,
                    idOf(USER, names),
                    idOf(ITEM, names),
                    sample,
                    left -> warnings.accept(NO_SIDE + left + ". Start their names with user_ or item_."));
        }
        Optional<String> namedUser = given(USER, names).or(() -> take(free, RatingsColumns::namesUser));
        Optional<String> namedItem = given(ITEM, names)
                .or(() -> take(free, name -> RatingsColumns.namesItem(name) || name.matches("film[ _.-]?(id)?")));
        Iterator<String> others = candidates(
                        free,
                        Stream.of(namedUser, namedItem)
                                .flatMap(Optional::stream)
                                .toList(),
                        sample)
                .iterator();
        String user = namedUser.orElseGet(others::next);
        String item = namedItem.orElseGet(others::next);
        free.removeAll(List.of(user, item));
        if (user.equals(item)) {
            throw new BadInputException("Column " + BadLine.quoted(user) + " cannot be both the user and the item.");
        }
        RecordFormat named = format.with(USER, user).with(ITEM, item);
        if (BOTH.stream().anyMatch(side -> format.get(side + COLUMNS).isPresent())) {
            return named;
        }
        return withSidesFor(
                free,
                named,
                user,
                item,
                sample,
                left -> warnings.accept(
                        NO_SIDE + left + ". Name them with the setting `user-columns` or the setting `item-columns`."));
    }

    /** Gives each free column the side that its name or the sample shows, and reports the others. */
    private static RecordFormat withSidesFor(
            List<String> free,
            RecordFormat format,
            String user,
            String item,
            TableSample sample,
            Consumer<String> leftOut) {
        free.removeIf(RatingsColumns::namesRatingOrTime);
        RecordFormat settled = withFurther(
                withFurther(
                        format,
                        ITEM,
                        free,
                        name -> OF_ITEM.matcher(name).matches()
                                || (!OF_USER.matcher(name).matches() && sample.determines(item, name))),
                USER,
                free,
                name -> OF_USER.matcher(name).matches() || sample.determines(user, name));
        if (!free.isEmpty()) {
            leftOut.accept(BadLine.quoted(free));
        }
        return settled;
    }

    private Optional<String> given(String side, List<String> names) {
        List<String> listed = roles.listed(side, names);
        if (listed.size() > 1) {
            throw new BadInputException("The " + side + " has one column for its id, but got " + BadLine.quoted(listed)
                    + ". Name the others with the setting `user-columns` or the setting `item-columns`.");
        }
        return listed.stream().findFirst();
    }

    private static Optional<String> take(List<String> free, Predicate<String> fits) {
        Optional<String> found = free.stream().filter(fits).findFirst();
        found.ifPresent(free::remove);
        return found;
    }

    /** The columns for the ids that no name shows. Only where columns have no names may their order decide among more than that. */
    private static List<String> candidates(List<String> free, List<String> named, TableSample sample) {
        List<String> candidates = free.stream()
                .filter(name -> !RatingsColumns.namesRatingOrTime(name)
                        && named.stream().noneMatch(id -> free.size() > 1 && sample.determines(id, name)))
                .toList();
        int needed = BOTH.size() - named.size();
        if (candidates.size() < needed
                || (needed > 0
                        && candidates.size() > needed
                        && !candidates.get(0).matches("[0-9]+"))) {
            throw new BadInputException(
                    "The columns " + BadLine.quoted(List.copyOf(sample.cells().keySet()))
                            + " do not show which is the user and which the item. Name the two with the setting `user` and the setting `item`.");
        }
        return candidates;
    }

    private static RecordFormat withFurther(
            RecordFormat format, String side, List<String> free, Predicate<String> belongs) {
        List<String> found = free.stream()
                .filter(name -> !name.contains(",") && belongs.test(name))
                .toList();
        free.removeAll(found);
        return found.isEmpty()
                ? format
                : format.with(
                        side + COLUMNS,
                        Stream.concat(format.get(side + COLUMNS).stream(), found.stream())
                                .collect(Collectors.joining(",")));
    }
}
