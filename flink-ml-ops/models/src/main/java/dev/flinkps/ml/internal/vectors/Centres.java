package dev.flinkps.ml.internal.vectors;

import java.util.List;

/** Points that stand for the vectors nearest to them. They never change. */
final class Centres {
    private static final int ROUNDS = 10;

    final float[][] points;
    private final float[][] columns;

    /** Half of each point's squared length, negated. With it, the nearest point has the highest product. */
    private final float[] offsets;

    Centres(float[][] points, int width) {
        this.points = points;
        columns = new float[width][points.length];
        offsets = new float[points.length];
        for (int point = 0; point < points.length; point++) {
            offsets[point] = -Vectors.dot(points[point], points[point]) / 2;
            for (int column = 0; column < width; column++) {
                columns[column][point] = points[point][column];
            }
        }
    }

    /** By k-means, from a sample in random order. It lets other work run often. */
    static Centres of(List<float[]> sample, int count, Runnable meanwhile) {
        int width = sample.get(0).length;
        Centres centres = new Centres(sample.subList(0, count).toArray(float[][]::new), width);
        float[] room = new float[count];
        for (int round = 1; round <= ROUNDS; round++) {
            float[][] means = new float[count][width];
            int[] sizes = new int[count];
            for (int at = 0; at < sample.size(); at++) {
                int nearest = centres.nearestTo(sample.get(at), room);
                Vectors.add(means[nearest], 1, sample.get(at));
                sizes[nearest]++;
                if (at % count == 0) {
                    meanwhile.run();
                }
            }
            for (int point = 0; point < count; point++) {
                for (int column = 0; column < width; column++) {
                    // A point that nothing is near to starts again elsewhere.
                    means[point][column] = sizes[point] > 0
                            ? means[point][column] / sizes[point]
                            : sample.get((round * count + point) % sample.size())[column];
                }
            }
            centres = new Centres(means, width);
        }
        return centres;
    }

    /** The room has a place for each point. */
    int nearestTo(float[] vector, float[] room) {
        System.arraycopy(offsets, 0, room, 0, offsets.length);
        Vectors.addColumns(room, offsets.length, vector, columns);
        int nearest = 0;
        float highest = room[0];
        for (int point = 1; point < offsets.length; point++) {
            if (room[point] > highest) {
                highest = room[point];
                nearest = point;
            }
        }
        return nearest;
    }

    float[] productsWith(float[] vector) {
        float[] products = new float[points.length];
        Vectors.addColumns(products, products.length, vector, columns);
        return products;
    }
}
