package dev.flinkps.harness.internal.sim;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** What all parts of a simulation share: the one source of chance, virtual time, and the timeline. */
public final class World {
    private static final int RECENT_EVENTS = 20;

    /** Its text is made only when a failure needs it. */
    private record Event(long millis, Supplier<String> text) {
        String line() {
            return String.format(Locale.ROOT, "%8d ms  %s", millis, text.get());
        }
    }

    final SplittableRandom random;
    final Sabotage sabotage;
    public long nowMillis;
    public long messages;
    public long bytes;
    /** Whether delays can be long. */
    boolean rough;

    private final ArrayDeque<Event> faults = new ArrayDeque<>();
    private final ArrayDeque<Event> recent = new ArrayDeque<>();

    World(long seed, Sabotage sabotage) {
        random = new SplittableRandom(seed);
        this.sabotage = sabotage;
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    /** When a message that is sent now arrives. */
    long arrivalMillis() {
        return nowMillis + (rough && oneIn(40) ? random.nextInt(200) : random.nextInt(3));
    }

    void note(Supplier<String> text) {
        add(recent, new Event(nowMillis, text));
    }

    void noteFault(String text) {
        add(faults, new Event(nowMillis, () -> text));
    }

    private static void add(ArrayDeque<Event> events, Event event) {
        events.add(event);
        if (events.size() > RECENT_EVENTS) {
            events.remove();
        }
    }

    public String timeline() {
        return section("Last checkpoints and faults:", faults) + section("Last events:", recent);
    }

    private static String section(String title, Collection<Event> events) {
        return events.isEmpty()
                ? ""
                : events.stream().map(Event::line).collect(Collectors.joining("\n", title + "\n", "\n"));
    }
}
