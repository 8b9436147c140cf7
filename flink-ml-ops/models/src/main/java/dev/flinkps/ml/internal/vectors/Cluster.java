package dev.flinkps.ml.internal.vectors;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Some vectors, column by column, so that the JIT scores many at a time. One thread changes it while any number read it. */
final class Cluster {
    private static final int FEWEST_PLACES = 16;

    /** Its places keep their members, so a reader that has it needs no lock. A place whose member has left is null. */
    static final class Store {
        final float[][] columns;
        final @Nullable Member[] members;
        volatile int size;

        Store(int width, int places) {
            columns = new float[width][places];
            members = new Member[places];
        }
    }

    volatile Store store;
    private int gaps;

    Cluster(int width, int expected) {
        store = new Store(width, Math.max(FEWEST_PLACES, expected));
    }

    int size() {
        return store.size - gaps;
    }

    void add(Member member, float[] vector) {
        if (store.size == store.members.length) {
            compact();
        }
        Store own = store;
        int place = own.size;
        write(place, vector);
        own.members[place] = member;
        member.cluster = this;
        member.place = place;
        member.drift = 0;
        own.size = place + 1;
    }

    void write(int place, float[] vector) {
        float[][] columns = store.columns;
        for (int column = 0; column < columns.length; column++) {
            columns[column][place] = vector[column];
        }
    }

    float[] read(int place) {
        float[][] columns = store.columns;
        float[] vector = new float[columns.length];
        for (int column = 0; column < columns.length; column++) {
            vector[column] = columns[column][place];
        }
        return vector;
    }

    void remove(int place) {
        store.members[place] = null;
        if (++gaps > FEWEST_PLACES + store.size / 4) {
            compact();
        }
    }

    /** Closes the gaps, and leaves room to grow. */
    private void compact() {
        Store old = store;
        Store fresh = new Store(old.columns.length, size() + size() / 4 + FEWEST_PLACES);
        int[] kept = IntStream.range(0, old.size)
                .filter(place -> old.members[place] != null)
                .toArray();
        for (int column = 0; column < old.columns.length; column++) {
            for (int place = 0; place < kept.length; place++) {
                fresh.columns[column][place] = old.columns[column][kept[place]];
            }
        }
        for (int place = 0; place < kept.length; place++) {
            Member member = requireNonNull(old.members[kept[place]]);
            fresh.members[place] = member;
            member.place = place;
        }
        fresh.size = kept.length;
        gaps = 0;
        store = fresh;
    }

    List<Member> members() {
        return Arrays.stream(store.members).filter(Objects::nonNull).toList();
    }

    /** Writes the mean of its vectors, and returns their deviation from it in one column. It must not be empty. */
    float describe(float[] mean) {
        Store own = store;
        double squares = 0;
        for (int column = 0; column < mean.length; column++) {
            float[] values = own.columns[column];
            double sum = 0;
            for (int place = 0, end = own.size; place < end; place++) {
                float value = own.members[place] == null ? 0 : values[place];
                sum += value;
                squares += (double) value * value;
            }
            mean[column] = (float) (sum / size());
            squares -= sum * sum / size();
        }
        return (float) Math.sqrt(Math.max(0, squares) / size() / mean.length);
    }
}
