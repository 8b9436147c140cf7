package dev.flinkps.cli.internal.terminal;

import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.ml.spec.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Gives a command a flag for each of some settings. The help lists them after the options that have no order. */
@Command
public final class SettingFlags {
    private final List<Setting<?>> settings;
    private final Map<OptionSpec, Setting<?>> flags = new LinkedHashMap<>();

    @SafeVarargs
    public SettingFlags(List<? extends Setting<?>>... groups) {
        settings = new ArrayList<>();
        for (List<? extends Setting<?>> group : groups) {
            settings.addAll(group);
        }
        settings.removeIf(setting -> setting.is(Setting.Trait.SETTLED));
    }

    @CommandLine.Spec
    void addTo(CommandSpec command) {
        for (Setting<?> setting : settings) {
            ValueType.Form form = setting.type().form();
            OptionSpec.Builder flag = OptionSpec.builder(Flags.of(setting.name()))
                    .description(helpOf(setting))
                    .order(0);
            flags.put(
                    switch (form) {
                        case FLAG, SWITCH -> flag.type(Boolean.class).build();
                        case REPEATED, ENTRIES, NAMED ->
                            flag.type(List.class)
                                    .auxiliaryTypes(String.class)
                                    .paramLabel(setting.type().label())
                                    .build();
                        default ->
                            flag.type(String.class)
                                    .paramLabel(setting.type().label())
                                    .build();
                    },
                    setting);
            if (form == ValueType.Form.SWITCH) {
                flags.put(
                        OptionSpec.builder("--no-" + setting.name())
                                .type(Boolean.class)
                                .description("Turn that off.")
                                .order(0)
                                .build(),
                        setting);
            }
        }
        flags.keySet().forEach(command::addOption);
    }

    private static String helpOf(Setting<?> setting) {
        List<String> choices = setting.type().choices();
        return ((choices.size() > 3 ? "One of " + String.join(", ", choices) + ". " : "")
                        + Flags.addTo(setting.help())
                        + setting.usualText()
                                .filter(text -> !text.isEmpty())
                                .map(text -> " The default is " + text + ".")
                                .orElse(""))
                .replace("%", "%%");
    }

    /** What the user has typed. */
    public Spec spec() {
        return over(Spec.EMPTY);
    }

    /** Flags overrule a file, except that entries add up. */
    public Spec over(Spec file) {
        Spec spec = Spec.EMPTY;
        for (Map.Entry<OptionSpec, Setting<?>> flag : flags.entrySet()) {
            Setting<?> setting = flag.getValue();
            List<String> texts = new ArrayList<>(flag.getKey().stringValues());
            if (flag.getKey().getValue() == null || texts.isEmpty()) {
                continue;
            }
            Require.that(!spec.has(setting), "Give --" + setting.name() + " or --no-" + setting.name() + ", not both.");
            if (flag.getKey().getValue() instanceof Boolean on) {
                texts = List.of(String.valueOf(on == flag.getKey().longestName().equals(Flags.of(setting.name()))));
            } else if (setting.type().form() == ValueType.Form.ENTRIES) {
                texts.replaceAll(entry -> entry.replace('\n', ' '));
                texts.addAll(0, file.text(setting).stream().toList());
            }
            spec = spec.withText(setting, String.join("\n", texts));
        }
        return spec.over(file);
    }
}
