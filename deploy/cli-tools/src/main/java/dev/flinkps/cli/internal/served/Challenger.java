package dev.flinkps.cli.internal.served;

import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.table.Keys;
import it.unimi.dsi.fastutil.HashCommon;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A model that answers in another's place for a share of the users. */
public record Challenger(String champion, String name, double share) {
    private static final Pattern FORM = Pattern.compile("([^:]+):([^:]+):([0-9]*\\.?[0-9]+)");

    /** From CHAMPION:CHALLENGER:SHARE. */
    public static Challenger parse(String text) {
        Matcher parts = FORM.matcher(text);
        Require.that(
                parts.matches()
                        && Double.parseDouble(parts.group(3)) <= 1
                        && !parts.group(1).equals(parts.group(2)),
                "--challenger takes two models' names and a share from 0 to 1, as in old:new:0.1, but got "
                        + BadLine.quoted(text) + ".");
        return new Challenger(parts.group(1), parts.group(2), Double.parseDouble(parts.group(3)));
    }

    /** It is the same on every server, and a larger share keeps the users of a smaller one. Another challenger gets other users. */
    boolean gets(String user) {
        long hash = HashCommon.murmurHash3(Keys.of(name + "=" + RowCells.spelled(user)));
        return !user.isEmpty() && (double) (hash >>> 11) * 0x1p-53 < share;
    }
}
