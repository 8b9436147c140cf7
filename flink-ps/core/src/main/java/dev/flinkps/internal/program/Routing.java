package dev.flinkps.internal.program;

import dev.flinkps.internal.keys.Floats;
import dev.flinkps.internal.keys.KeyNumbers;
import dev.flinkps.internal.placement.Sharding;
import dev.flinkps.update.Merge;
import java.util.Arrays;

/** Some keys, made distinct and sorted by server. Distinct keys are known by their row, from 0. */
final class Routing {
    final long[] keys;
    final int[][] rowsOfServer;
    final long[][] keysOfServer;
    /** For each key as it was given. */
    final int[] rowAt;

    Routing(long[] given, KeyNumbers numbers, Sharding sharding) {
        rowAt = new int[given.length];
        numbers.clear();
        numbers.addAll(given, given.length, rowAt, 0);
        keys = numbers.size() == given.length ? given : Arrays.copyOf(numbers.keys(), numbers.size());
        int[] serverOfRow = serversOf(keys, sharding);
        int[] counts = new int[sharding.servers()];
        int[] placeOfRow = places(serverOfRow, counts);
        rowsOfServer = new int[counts.length][];
        keysOfServer = new long[counts.length][];
        for (int server = 0; server < counts.length; server++) {
            rowsOfServer[server] = new int[counts[server]];
            keysOfServer[server] = new long[counts[server]];
        }
        fill(serverOfRow, placeOfRow);
    }

    // A method for each loop, since the JIT compiles small methods much sooner.
    private static int[] serversOf(long[] keys, Sharding sharding) {
        int[] servers = new int[keys.length];
        for (int row = 0; row < keys.length; row++) {
            servers[row] = sharding.serverOf(keys[row]);
        }
        return servers;
    }

    private static int[] places(int[] serverOfRow, int[] counts) {
        int[] places = new int[serverOfRow.length];
        for (int row = 0; row < places.length; row++) {
            places[row] = counts[serverOfRow[row]]++;
        }
        return places;
    }

    private void fill(int[] serverOfRow, int[] placeOfRow) {
        for (int row = 0; row < keys.length; row++) {
            rowsOfServer[serverOfRow[row]][placeOfRow[row]] = row;
            keysOfServer[serverOfRow[row]][placeOfRow[row]] = keys[row];
        }
    }

    /** From a row for each distinct key to one for each key as it was given. */
    float[] expand(float[] rows, int width) {
        return keys.length == rowAt.length ? rows : Floats.gather(rows, width, rowAt, rowAt.length);
    }

    /** The reverse of {@link #expand}. It may return its argument. */
    float[] merge(float[] given, int width, Merge merge) {
        if (keys.length == rowAt.length) {
            return given;
        }
        float[] rows = new float[keys.length * width];
        if (width == 1 && merge == Merge.SUM) {
            for (int position = 0; position < rowAt.length; position++) {
                rows[rowAt[position]] += given[position];
            }
            return rows;
        }
        int known = 0;
        for (int position = 0; position < rowAt.length; position++) {
            int start = rowAt[position] * width;
            boolean first = rowAt[position] == known;
            for (int c = 0; c < width; c++) {
                float value = given[position * width + c];
                rows[start + c] = first ? value : merge.apply(rows[start + c], value);
            }
            known += first ? 1 : 0;
        }
        return rows;
    }
}
