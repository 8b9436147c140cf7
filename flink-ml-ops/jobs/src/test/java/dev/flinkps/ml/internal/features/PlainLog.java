package dev.flinkps.ml.internal.features;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.function.ToLongFunction;

/** A random log, and its features straight from their definition. */
final class PlainLog {
    static final long STEP = 60_000;
    static final long WINDOW = 5 * STEP;
    static final String HEADER = "id,time,user,item,tab,price,click";
    static final String SPEC = """
            format: csv
            id: id
            time: time
            numbers: raw
            features:
              shown: {count: rows, by: user, half-life: 3m}
              clicks: {count: click, by: item, half-life: 10m}
              rate: {rate: click, by: item, half-life: 5m}
              in_tab: {rate: click, by: user, where: tab=1, half-life: 1m}
              paid: {sum: price, by: [user, tab], where: click}
              dear: {count: rows, by: item, where: price>5, half-life: 20s}
              liked: {last: 3, of: item, by: user, where: click}
              seen: {last: 2, of: item, by: user, within: 4m}
            """;

    private static final long START = 1_700_000_000_000L;

    /** The user may be missing. The click has a time only if it is 1. */
    record Shown(int id, long time, String user, String item, int tab, int price, int click, long clickTime) {
        String line() {
            return "i" + id + "," + time + "," + user + "," + item + "," + tab + "," + price + "," + click;
        }
    }

    record Click(int id, long time) {}

    final boolean labelsComeLater;

    /** Each id once, and then with its repeats. */
    final List<Shown> distinct = new ArrayList<>();

    final List<Shown> records = new ArrayList<>();
    final List<Click> clicks = new ArrayList<>();

    PlainLog(Random random) {
        labelsComeLater = random.nextBoolean();
        // Coarse times are often equal.
        long grain = random.nextBoolean() ? 30_000 : 7;
        long span = STEP * (2 + random.nextInt(40));
        for (int id = 0, count = 20 + random.nextInt(150); id < count; id++) {
            long time = START + random.nextLong(span) / grain * grain;
            long clickTime = time + (random.nextLong(WINDOW + 2 * STEP) - STEP) / grain * grain;
            Shown shown = new Shown(
                    id,
                    time,
                    random.nextInt(12) == 0 ? "" : "u" + random.nextInt(5),
                    "v" + random.nextInt(12),
                    random.nextInt(2),
                    random.nextInt(10),
                    random.nextInt(3) / 2,
                    clickTime);
            distinct.add(shown);
            records.add(shown);
            if (random.nextInt(8) == 0) {
                records.add(new Shown(
                        id,
                        time + random.nextInt(3) * STEP,
                        shown.user,
                        shown.item,
                        shown.tab,
                        shown.price,
                        shown.click,
                        clickTime));
            }
            for (int copy = 0; labelsComeLater && shown.click == 1 && copy < 1 + id % 2; copy++) {
                clicks.add(new Click(id, clickTime + copy * STEP));
            }
        }
        clicks.add(new Click(-1, START));
    }

    long end() {
        return START + 60 * STEP;
    }

    private boolean isClicked(Shown event) {
        return event.click == 1 && (!labelsComeLater || event.clickTime <= event.time + WINDOW);
    }

    private long timeOfClick(Shown event) {
        return labelsComeLater ? Math.max(event.time, event.clickTime) : event.time;
    }

    private double sum(
            long now,
            Predicate<Shown> counts,
            ToLongFunction<Shown> time,
            ToDoubleFunction<Shown> amount,
            double halfLife) {
        return distinct.stream()
                .filter(event -> counts.test(event) && time.applyAsLong(event) / STEP < now / STEP)
                .mapToDouble(event -> amount.applyAsDouble(event)
                        * Math.pow(2, -(double) (now / STEP - time.applyAsLong(event) / STEP) * STEP / halfLife))
                .sum();
    }

    private double rows(long now, Predicate<Shown> counts, double halfLife) {
        return sum(now, counts, Shown::time, event -> 1, halfLife);
    }

    private double hits(long now, Predicate<Shown> counts, double halfLife) {
        return sum(now, counts.and(this::isClicked), this::timeOfClick, event -> 1, halfLife);
    }

    /** What has decayed below a millionth is gone. */
    private double rate(long now, Predicate<Shown> own, Predicate<Shown> all, double halfLife) {
        double overAll = rows(now, all, halfLife) < 1e-6 || hits(now, all, halfLife) < 1e-6
                ? 0
                : hits(now, all, halfLife) / rows(now, all, halfLife);
        return (hits(now, own.and(all), halfLife) + 5 * overAll) / (rows(now, own.and(all), halfLife) + 5);
    }

    private List<String> last(int length, long now, Predicate<Shown> counts, ToLongFunction<Shown> time) {
        List<String> items = distinct.stream()
                .filter(event -> counts.test(event) && time.applyAsLong(event) / STEP < now / STEP)
                .sorted(Comparator.comparingLong(time).thenComparing(Shown::item))
                .map(Shown::item)
                .toList();
        return items.subList(Math.max(0, items.size() - length), items.size());
    }

    /** Numbers and lists, by name. Those of a missing key are left out. */
    Map<String, Object> featuresOf(Shown asked, long now) {
        Predicate<Shown> ofItem = event -> event.item.equals(asked.item);
        Predicate<Shown> ofUser = event -> event.user.equals(asked.user);
        Map<String, Object> features = new LinkedHashMap<>();
        features.put("clicks", hits(now, ofItem, 10 * STEP));
        features.put("rate", rate(now, ofItem, event -> true, 5 * STEP));
        features.put("dear", rows(now, ofItem.and(event -> event.price > 5), 20_000));
        if (!asked.user.isEmpty()) {
            features.put("shown", rows(now, ofUser, 3 * STEP));
            features.put("in_tab", rate(now, ofUser, event -> event.tab == 1 && !event.user.isEmpty(), STEP));
            features.put(
                    "paid",
                    sum(
                            now,
                            ofUser.and(event -> event.tab == asked.tab).and(this::isClicked),
                            this::timeOfClick,
                            Shown::price,
                            Double.POSITIVE_INFINITY));
            features.put("liked", last(3, now, ofUser.and(this::isClicked), this::timeOfClick));
            features.put("seen", last(2, now, ofUser.and(event -> now / STEP - event.time / STEP <= 4), Shown::time));
        }
        return features;
    }
}
