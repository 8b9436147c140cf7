package dev.flinkps.ml.settings;

import dev.flinkps.ml.learn.ModelSettings;
import dev.flinkps.ml.learn.ScheduleSettings;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.ml.spec.ValueType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Every setting of a job. */
public final class AllSettings {
    /** Some settings under a heading of the reference. */
    public record Section(String title, List<Setting<?>> settings) {}

    public static final List<Section> SECTIONS = List.of(
            new Section("Input", InputSettings.ALL),
            new Section("Columns", ColumnSettings.ALL),
            new Section("Late labels", JoinSettings.ALL),
            new Section("Model", ModelSettings.ALL),
            new Section("Schedule", ScheduleSettings.ALL),
            new Section("Output", OutputSettings.ALL),
            new Section("Publishing", PublishSettings.ALL),
            new Section("Workers and servers", ServerSettings.ALL),
            new Section("Only for the command line", CommandSettings.ALL));

    public static final List<Setting<?>> LIST =
            SECTIONS.stream().flatMap(section -> section.settings.stream()).toList();

    private AllSettings() {}

    public static List<Setting<?>> with(Setting.Trait trait) {
        return LIST.stream().filter(setting -> setting.is(trait)).toList();
    }

    /** A switch is also found by the name that turns it off. */
    public static Optional<Setting<?>> named(String name) {
        return LIST.stream()
                .filter(setting -> setting.name().equals(name)
                        || (setting.type().form() == ValueType.Form.SWITCH && name.equals("no-" + setting.name())))
                .findAny();
    }

    /** The keys and values of a setting such as {@link InputSettings#KAFKA_PROPERTY}. A later entry overrules an earlier one. */
    public static Map<String, String> entries(Spec spec, Setting<List<String>> setting) {
        Map<String, String> entries = new TreeMap<>();
        spec.get(setting).stream().map(entry -> entry.split("=", 2)).forEach(pair -> entries.put(pair[0], pair[1]));
        return entries;
    }
}
