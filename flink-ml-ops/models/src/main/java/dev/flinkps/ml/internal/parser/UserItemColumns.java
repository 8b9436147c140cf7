package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.CROSS;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES;
import static dev.flinkps.ml.spec.ColumnSettings.FEEDBACK;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.ITEM;
import static dev.flinkps.ml.spec.ColumnSettings.ITEM_COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.USER;
import static dev.flinkps.ml.spec.ColumnSettings.USER_COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.table.Schema;
import dev.flinkps.ml.internal.table.TableSample;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.spec.Setting;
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

/** In implicit feedback, which columns describe the user and which the item. The settings {@code USER} and {@code ITEM} stand for the two owners. */
public record UserItemColumns(Roles roles) {
    static final List<Setting<String>> BOTH = List.of(USER, ITEM);

    private static final String NO_OWNER =
            "The first records do not show whether these columns describe the user or the item, so they are left out: ";

    private static final Pattern OF_USER = Pattern.compile("(user|customer|member)[ _.-].+");
    private static final Pattern OF_ITEM = Pattern.compile("(item|movie|film|product|book|song|track|article)[ _.-].+");

    static Setting<List<String>> furtherColumns(Setting<String> owner) {
        return owner.equals(USER) ? USER_COLUMNS : ITEM_COLUMNS;
    }

    String idOf(Setting<String> owner, List<String> names) {
        return roles.listed(owner, names).stream().findFirst().orElse(owner.name());
    }

    /** A history is the user's, and the column whose embeddings it shares is the item's. */
    List<String> furtherOf(Setting<String> owner, List<String> names) {
        Stream<String> implied = sequences(names).map(pair -> owner.equals(USER) ? pair.column() : pair.owner());
        return Stream.concat(roles.listed(furtherColumns(owner), names).stream(), implied)
                .toList();
    }

    private Stream<SharedColumns> sequences(List<String> names) {
        return SharedColumns.of(roles, names).stream().filter(pair -> pair.length() > 0);
    }

    List<String> histories(List<String> names) {
        return sequences(names).map(SharedColumns::column).toList();
    }

    /** Whether the column is one of this owner's further ones, or is nested in one. */
    boolean isFurther(Setting<String> owner, String column, List<String> names) {
        return !column.equals(idOf(USER, names))
                && !column.equals(idOf(ITEM, names))
                && furtherOf(owner, names).stream().anyMatch(name -> Names.isOrHolds(name, column));
    }

    /** The id's field comes first. */
    public List<Integer> fieldsOf(Setting<String> owner) {
        Schema schema = roles.schema();
        int id = schema.placeOf(idOf(owner, List.of()));
        if (!roles.format().has(FEEDBACK) || id < 0) {
            throw new BadInputException(
                    "The format has no column for the " + owner.name() + ": it is not of implicit feedback.");
        }
        return IntStream.concat(
                        IntStream.of(id),
                        IntStream.range(0, schema.columns().size())
                                .filter(field ->
                                        schema.columns().get(field).kind().isFeature()
                                                && isFurther(
                                                        owner,
                                                        schema.columns()
                                                                .get(field)
                                                                .name(),
                                                        List.of())))
                .boxed()
                .toList();
    }

    /** The format with the settings that were left to the sample. */
    public Format settledOn(TableSample sample, Consumer<String> warnings) {
        Format format = roles.format();
        List<String> names = List.copyOf(sample.cells().keySet());
        if (format.has(CROSS) || (format.has(ID) && !format.has(FEATURES))) {
            throw new BadInputException("Implicit feedback takes neither the setting `cross` nor the setting `id`.");
        }
        if (names.isEmpty()) {
            return format;
        }
        List<String> free = new ArrayList<>(names);
        int label = roles.label(names);
        free.removeIf(name -> names.indexOf(name) == label || Names.isRowIndex(name));
        Stream.of(IGNORE, ID, WEIGHT, USER, ITEM, USER_COLUMNS, ITEM_COLUMNS)
                .flatMap(setting -> roles.listed(setting, names).stream())
                .forEach(given -> free.removeIf(name -> Names.isOrHolds(given, name)));
        free.removeAll(histories(names));
        if (!roles.schema().columns().isEmpty()) {
            // A model that learns on keeps the owners of its columns, and only its new columns need one.
            free.removeIf(name -> roles.schema().placeOf(name) >= 0);
            return withOwnersFor(
                    free,
                    format,
                    idOf(USER, names),
                    idOf(ITEM, names),
                    sample,
                    left -> warnings.accept(NO_OWNER + left + ". Start their names with user_ or item_."));
        }
        Optional<String> namedUser = given(USER, names).or(() -> take(free, RatingsColumns::namesUser));
        Optional<String> namedItem = given(ITEM, names)
                .or(() ->
                        take(free, name -> RatingsColumns.namesItem(name) || name.matches("(film|video)[ _.-]?(id)?")));
        List<String> candidates = sequences(names).map(SharedColumns::owner).toList();
        namedItem = namedItem.or(() -> candidates.stream().findFirst());
        free.removeAll(candidates);
        if (namedUser.isEmpty()
                && free.stream()
                        .allMatch(name -> RatingsColumns.namesRatingOrTime(name)
                                || OF_ITEM.matcher(name).matches())) {
            // Without an id, a user is known by their history.
            namedUser = histories(names).stream().findFirst();
        }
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
        Format named = format.with(USER, user).with(ITEM, item);
        if (BOTH.stream().anyMatch(owner -> format.has(furtherColumns(owner)))) {
            return named;
        }
        return withOwnersFor(
                free,
                named,
                user,
                item,
                sample,
                left -> warnings.accept(NO_OWNER + left
                        + ". Name them with the setting `user-columns` or the setting `item-columns`."));
    }

    /** Gives each free column the owner that its name or the sample shows, and reports the others. */
    private static Format withOwnersFor(
            List<String> free, Format format, String user, String item, TableSample sample, Consumer<String> leftOut) {
        free.removeIf(RatingsColumns::namesRatingOrTime);
        Format settled = withFurther(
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

    private Optional<String> given(Setting<String> owner, List<String> names) {
        List<String> listed = roles.listed(owner, names);
        if (listed.size() > 1) {
            throw new BadInputException(
                    "The " + owner.name() + " has one column for its id, but got " + BadLine.quoted(listed)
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

    private static Format withFurther(
            Format format, Setting<String> owner, List<String> free, Predicate<String> belongs) {
        List<String> found = free.stream()
                .filter(name -> !name.contains(",") && belongs.test(name))
                .toList();
        free.removeAll(found);
        return found.isEmpty()
                ? format
                : format.with(
                        furtherColumns(owner),
                        Stream.concat(format.spec().text(furtherColumns(owner)).stream(), found.stream())
                                .collect(Collectors.joining(",")));
    }
}
