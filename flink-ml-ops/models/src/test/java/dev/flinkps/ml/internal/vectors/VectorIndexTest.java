package dev.flinkps.ml.internal.vectors;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VectorIndexTest {
    private static final int WIDTH = 16;
    private static final int ITEMS = 10_000;

    private static final class Point extends Member {
        final int number;
        float[] vector;

        Point(int number) {
            this.number = number;
        }

        @Override
        public String name() {
            return String.valueOf(number);
        }
    }

    private final Random random = new Random(1);
    private final VectorIndex<Point> index = new VectorIndex<>(WIDTH);
    private final List<Point> points = new ArrayList<>();
    private final List<float[]> topics =
            Stream.generate(() -> near(new float[WIDTH], 1)).limit(100).toList();

    private float[] near(float[] centre, double spread) {
        float[] vector = centre.clone();
        for (int c = 0; c < WIDTH; c++) {
            vector[c] += (float) (spread * random.nextGaussian());
        }
        return vector;
    }

    private List<float[]> drawn(int count, double spread) {
        return Stream.generate(() -> near(topics.get(random.nextInt(topics.size())), spread))
                .limit(count)
                .toList();
    }

    private void add(int count, double spread) {
        for (float[] vector : drawn(count, spread)) {
            Point point = new Point(points.size());
            point.vector = vector;
            points.add(point);
            index.add(point, vector);
        }
    }

    /** Against a plain sort of the vectors that the test has kept. */
    private double recall(List<float[]> queries, Predicate<Point> allows) {
        return queries.stream()
                .mapToDouble(query -> {
                    float[] scores = new float[ITEMS * 2];
                    points.forEach(point -> scores[point.number] = Vectors.dot(query, point.vector));
                    List<Point> exact = points.stream()
                            .filter(allows)
                            .sorted(Comparator.comparingDouble(point -> -scores[point.number]))
                            .limit(20)
                            .toList();
                    List<Point> found = index.search(query, 20, allows).stream()
                            .map(Best.Hit::item)
                            .toList();
                    assertThat(found).hasSize(20).doesNotHaveDuplicates().allMatch(allows);
                    return (double) found.stream().filter(exact::contains).count() / 20;
                })
                .average()
                .orElseThrow();
    }

    @Test
    void itIsExactUntilItIsCalibrated() {
        add(ITEMS, 0.3);
        assertThat(recall(drawn(5, 0.3), any -> true)).isOne();
        index.regroup(() -> {});
        assertThat(recall(drawn(5, 0.3), any -> true)).isOne();
    }

    /** With the larger spread there are no clusters to find, and the vectors' lengths differ widely. */
    @ParameterizedTest
    @ValueSource(doubles = {0.3, 5})
    void itKeepsItsRecallWhileMembersMoveComeAndGo(double spread) {
        add(ITEMS, spread);
        index.regroup(() -> add(1, spread));
        for (int version = 0; version < 3; version++) {
            for (Point point : points) {
                point.vector = point.number % 10 == version ? drawn(1, spread).get(0) : near(point.vector, spread / 10);
                index.change(point, point.vector);
            }
            index.recentre();
            index.calibrate(drawn(128, spread));
            assertThat(recall(drawn(30, spread), any -> true)).isGreaterThan(0.95);
        }
        points.stream().filter(point -> point.number % 3 == 0).forEach(index::remove);
        points.removeIf(point -> point.number % 3 == 0);

        assertThat(index.size()).isEqualTo(points.size());
        assertThat(recall(drawn(30, spread), point -> point.number % 100 == 1)).isGreaterThan(0.95);
        assertThat(index.search(drawn(1, spread).get(0), 20, point -> point.number < 6))
                .extracting(hit -> hit.item().number)
                .containsExactlyInAnyOrder(1, 2, 4, 5);
    }
}
