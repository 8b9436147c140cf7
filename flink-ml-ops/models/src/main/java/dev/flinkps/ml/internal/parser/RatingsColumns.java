package dev.flinkps.ml.internal.parser;

import static dev.flinkps.ml.spec.ColumnSettings.LABEL;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.table.Names;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.spec.Setting;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Where a record has its user, item, rating and weight, from 0. The last two are -1 where there is none. */
public record RatingsColumns(int user, int item, int rating, int weight) {
    private static final Pattern USER = Pattern.compile("(user|customer|member|reviewer)[ _.-]?(id|name)?|uid");
    private static final Pattern ITEM =
            Pattern.compile("(item|movie|product|book|song|track|article|business)[ _.-]?(id|name)?|iid|isbn|asin");
    private static final Pattern RATING = Pattern.compile("(book[ _-]?)?(rating|score|stars|overall)\\b.*");
    private static final Pattern TIME = Pattern.compile(
            "(.*[ _.-])?(ts|epoch|date|(date|unix|review|unixreview|event)?time(stamp)?)([ _.-](ms|s|utc))?|.*ed[ _-]?(at|on)");
    private static final Pattern ID = Pattern.compile("(.*[ _.-])?id");

    /** A role that no name shows takes the first column left over, unless that column's name shows it to be something else. */
    public static RatingsColumns of(Format format, List<String> header) {
        List<String> names = bare(header);
        int weight = given(format, WEIGHT, names);
        int[] roles = {find(USER, names), find(ITEM, names), ratingIn(format, names)};
        int first = startsWithRowNumbers(names) ? 1 : 0;
        for (int role = 0; role < roles.length; role++) {
            if (roles[role] < 0) {
                int leftOver = IntStream.iterate(first, at -> at + 1)
                        .filter(at -> at != weight && Arrays.stream(roles).noneMatch(taken -> taken == at))
                        .findFirst()
                        .orElseThrow();
                String name = leftOver < names.size() ? names.get(leftOver) : "";
                roles[role] = role < 2 ? checkedAsName(leftOver, name) : checkedAsRating(leftOver, name, format);
            }
        }
        if (Arrays.stream(roles).distinct().count() < roles.length) {
            throw new BadInputException("The rating cannot be the column of the user or the item.");
        }
        return new RatingsColumns(roles[0], roles[1], roles[2], weight);
    }

    /** For fields whose order means nothing. A role is -1 unless a name shows it. */
    static RatingsColumns byNamesAlone(Format format, List<String> names) {
        return new RatingsColumns(
                find(USER, names),
                find(ITEM, names),
                format.has(LABEL) ? names.indexOf(format.names(LABEL).get(0)) : find(RATING, names),
                format.has(WEIGHT) ? names.indexOf(format.names(WEIGHT).get(0)) : -1);
    }

    static boolean namesUser(String name) {
        return find(USER, bare(List.of(name))) == 0;
    }

    static boolean namesItem(String name) {
        return find(ITEM, bare(List.of(name))) == 0;
    }

    static boolean namesRatingOrTime(String name) {
        return find(RATING, bare(List.of(name))) == 0
                || TIME.matcher(bare(List.of(name)).get(0)).matches();
    }

    public static boolean namesUserAndItem(List<String> header) {
        return find(USER, bare(header)) >= 0 && find(ITEM, bare(header)) >= 0;
    }

    private static List<String> bare(List<String> names) {
        return names.stream().map(Names::withoutType).toList();
    }

    private static boolean startsWithRowNumbers(List<String> names) {
        return !names.isEmpty()
                && (names.get(0).matches("|unnamed: 0") || (names.get(0).matches("id|index") && names.size() > 3));
    }

    private static int ratingIn(Format format, List<String> names) {
        return format.has(LABEL) ? given(format, LABEL, names) : find(RATING, names);
    }

    private static int checkedAsName(int column, String name) {
        if (TIME.matcher(name).matches()) {
            throw new BadInputException("No column is named as the user or the item, and " + BadLine.quoted(name)
                    + " is a time. Say what the columns are, as with the setting `columns=time,user,item,rating`.");
        }
        return column;
    }

    private static int checkedAsRating(int column, String name, Format format) {
        if (!TIME.matcher(name).matches() && !ID.matcher(name).matches()) {
            return column;
        }
        if (!format.isOnlyScored()) {
            throw new BadInputException("There is no rating column: " + BadLine.quoted(name)
                    + " is a time or an id. Name the rating's column with the setting `label`.");
        }
        return -1;
    }

    private static int find(Pattern role, List<String> names) {
        return IntStream.range(0, names.size())
                .filter(at -> role.matcher(names.get(at)).matches()
                        && !TIME.matcher(names.get(at)).matches())
                .findFirst()
                .orElse(-1);
    }

    private static int given(Format format, Setting<String> setting, List<String> names) {
        Optional<String> name = bare(format.names(setting)).stream().findFirst();
        Optional<Integer> found = name.map(given -> names.contains(given) || !given.matches("[1-9][0-9]{0,4}")
                ? names.indexOf(given)
                : Integer.parseInt(given) - 1);
        if (found.orElse(0) < 0 && (setting.equals(WEIGHT) ? format.needsWeights() : !format.isOnlyScored())) {
            throw new BadInputException(
                    "There is no " + setting.name() + " column " + BadLine.quoted(name.orElseThrow()) + ".");
        }
        return found.orElse(-1);
    }
}
