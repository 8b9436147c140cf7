package dev.flinkps.ml.spec;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The settings that one class declares. Flags, the file's keys, its JSON Schema and the reference all come from these lists. */
public final class SettingGroup {
    private final List<Setting<?>> settings = new ArrayList<>();
    private final List<Setting.Trait> shared;

    /** All of its settings have these traits. */
    public SettingGroup(Setting.Trait... shared) {
        this.shared = List.of(shared);
    }

    public <T> Setting<T> add(String name, ValueType<T> type, String help, Setting.Trait... traits) {
        return declare(name, type, Optional.empty(), help, traits);
    }

    public <T> Setting<T> add(String name, ValueType<T> type, T usual, String help, Setting.Trait... traits) {
        return declare(name, type, Optional.of(usual), help, traits);
    }

    private <T> Setting<T> declare(
            String name, ValueType<T> type, Optional<T> usual, String help, Setting.Trait[] traits) {
        Set<Setting.Trait> all = EnumSet.noneOf(Setting.Trait.class);
        all.addAll(shared);
        Collections.addAll(all, traits);
        Setting<T> setting = new Setting<>(name, type, usual, help, Collections.unmodifiableSet(all));
        settings.add(setting);
        return setting;
    }

    /** Those that have been added so far, in their order. */
    public List<Setting<?>> settings() {
        return List.copyOf(settings);
    }
}
