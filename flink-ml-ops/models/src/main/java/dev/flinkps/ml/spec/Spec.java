package dev.flinkps.ml.spec;

import dev.flinkps.data.BadInputException;
import java.io.Serializable;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The description of a job: a checked value for each {@link Setting} that has one. A job settles those that are left open, and stores
 * the result with its checkpoints, its model and its versions. Immutable.
 */
public final class Spec implements Serializable {
    private static final long serialVersionUID = 1L;

    private static final String PREFIX = "spec.";
    private static final String VERSION_PROPERTY = PREFIX + "version";
    private static final String VERSION = "1";

    public static final Spec EMPTY = new Spec(Map.of());

    /** By the settings' names, so that a reader can carry settings which only a job knows. */
    private final TreeMap<String, String> texts;

    private Spec(Map<String, String> texts) {
        this.texts = new TreeMap<>(texts);
    }

    /** The spec among the properties of a saved model or a version, of this or any earlier release. */
    public static Spec ofModel(Map<String, String> properties) {
        return stored(properties, false);
    }

    /** Likewise for a checkpoint or a trace, whose job must go on learning as it did. */
    public static Spec ofCheckpoint(Map<String, String> properties) {
        return stored(properties, true);
    }

    /** Whether these properties were stored as a spec, and so say all that their job was told. */
    public static boolean isAmong(Map<String, String> properties) {
        return properties.containsKey(VERSION_PROPERTY);
    }

    private static Spec stored(Map<String, String> properties, boolean goesOn) {
        String version = properties.getOrDefault(VERSION_PROPERTY, VERSION);
        if (!version.equals(VERSION)) {
            throw new BadInputException("The spec has version " + version + ", but this release reads version "
                    + VERSION + ". Upgrade flink-ps.");
        }
        Map<String, String> texts = Upgrade.ofOptions(properties, goesOn && !isAmong(properties));
        properties.forEach((key, text) -> {
            if (key.startsWith(PREFIX) && !key.equals(VERSION_PROPERTY)) {
                texts.put(key.substring(PREFIX.length()), text);
            }
        });
        return new Spec(texts);
    }

    /** For {@code ParameterServer.properties}. Those of several specs add up. */
    public Map<String, String> properties() {
        Map<String, String> properties = new TreeMap<>(Map.of(VERSION_PROPERTY, VERSION));
        texts.forEach((name, text) -> properties.put(PREFIX + name, text));
        return properties;
    }

    public boolean has(Setting<?> setting) {
        return texts.containsKey(setting.name());
    }

    /** Without its default. */
    public <T> Optional<T> find(Setting<T> setting) {
        return text(setting).map(setting::parse);
    }

    /** Its value, or else its default. It is refused if it has neither. */
    public <T> T get(Setting<T> setting) {
        return find(setting).or(setting::usual).orElseThrow(() -> new BadInputException(setting + " is missing."));
    }

    /** Whether it is turned on. */
    public boolean is(Setting<Boolean> setting) {
        return find(setting).orElse(false);
    }

    /** Its value as a flag would give it. */
    public Optional<String> text(Setting<?> setting) {
        return Optional.ofNullable(texts.get(setting.name()));
    }

    /** All values like that, by their settings' names. */
    public Map<String, String> texts() {
        return Collections.unmodifiableMap(texts);
    }

    /** Refuses a value that the setting does not take. */
    public <T> Spec with(Setting<T> setting, T value) {
        return withText(setting, setting.type().printer().apply(value));
    }

    /** Likewise, with the value as a flag would give it. */
    public <T> Spec withText(Setting<T> setting, String text) {
        String checked = setting.type().printer().apply(setting.parse(text));
        return changed(copy -> copy.put(setting.name(), checked));
    }

    /** Gives the setting this value, unless it has one. */
    public <T> Spec withDefault(Setting<T> setting, T value) {
        return has(setting) ? this : with(setting, value);
    }

    public Spec without(Collection<? extends Setting<?>> settings) {
        return changed(copy -> settings.forEach(setting -> copy.remove(setting.name())));
    }

    public Spec only(Collection<? extends Setting<?>> settings) {
        return EMPTY.changed(copy ->
                settings.forEach(setting -> text(setting).ifPresent(text -> copy.put(setting.name(), text))));
    }

    /** With the other's values for the settings that have none here. */
    public Spec over(Spec other) {
        return changed(copy -> other.texts.forEach(copy::putIfAbsent));
    }

    private Spec changed(Consumer<Map<String, String>> change) {
        Spec copy = new Spec(texts);
        change.accept(copy.texts);
        return copy;
    }

    public boolean isEmpty() {
        return texts.isEmpty();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Spec that && texts.equals(that.texts);
    }

    @Override
    public int hashCode() {
        return texts.hashCode();
    }

    /** Without the values, some of which may be secret. */
    @Override
    public String toString() {
        return "Spec" + texts.keySet();
    }
}
