package dev.flinkps.ml.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.ValueType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The reference and the JSON Schema are made from the settings. {@code -Dflinkps.generate=true} writes them anew. */
class GeneratedPagesTest {
    private static final Path DOCS = Path.of(System.getProperty("flinkps.root"), "docs");

    private static void isCurrent(String name, String text) throws IOException {
        if (Boolean.getBoolean("flinkps.generate")) {
            Files.writeString(DOCS.resolve(name), text);
        }
        assertThat(DOCS.resolve(name))
                .as("Run this test with -Dflinkps.generate=true")
                .content(UTF_8)
                .isEqualTo(text);
    }

    private static String helpOf(Setting<?> setting) {
        return setting.help()
                + setting.usualText()
                        .filter(text -> !text.isEmpty())
                        .map(text -> " The default is " + text + ".")
                        .orElse("")
                + (setting.is(Setting.Trait.SETTLED) ? " A run settles it, so it has no flag." : "");
    }

    private static String valueOf(ValueType<?> type) {
        return switch (type.form()) {
            case FLAG, SWITCH -> "true or false";
            case REPEATED, ENTRIES -> "A list of " + type.label().replace("|", " or ");
            default -> type.choices().isEmpty() ? type.label().replace("|", " or ") : String.join(", ", type.choices());
        };
    }

    @Test
    void theReferenceHasEverySetting() throws IOException {
        StringBuilder page = new StringBuilder("""
                # Settings

                Each setting is a key of [a spec's file](spec.md), and with two hyphens in front a flag of `train`. A resumed run may not change those
                that are marked as fixed. This page is generated from the settings' declarations.
                """);
        for (AllSettings.Section section : AllSettings.SECTIONS) {
            page.append("\n## ")
                    .append(section.title())
                    .append("\n\n| Setting | Value | Meaning | Fixed |\n|---|---|---|---|\n");
            section.settings()
                    .forEach(setting -> page.append("| %s | %s | %s | %s |\n"
                            .formatted(
                                    setting,
                                    valueOf(setting.type()),
                                    helpOf(setting),
                                    setting.is(Setting.Trait.FIXED) ? "Yes" : "")));
        }
        isCurrent("settings.md", page.toString());
    }

    @Test
    void theJsonSchemaHasEverySetting() throws IOException {
        ObjectNode schema = new ObjectMapper()
                .createObjectNode()
                .put("$schema", "http://json-schema.org/draft-07/schema#")
                .put("title", "A spec of flink-ps")
                .put("type", "object")
                .put("additionalProperties", false);
        ObjectNode keys = schema.putObject("properties");
        for (Setting<?> setting : AllSettings.LIST) {
            ObjectNode key = keys.putObject(setting.name()).put("description", helpOf(setting));
            // YAML takes a text such as 1 or true for a number or a flag.
            List<String> types =
                    switch (setting.type().form()) {
                        case FLAG, SWITCH -> List.of("boolean");
                        case INTEGER -> List.of("integer");
                        case NUMBER -> List.of("number");
                        case TEXT -> List.of("string", "number", "boolean");
                        case LIST, REPEATED -> List.of("array", "string", "number");
                        case ENTRIES, PAIRS, NAMED -> List.of("object", "array", "string");
                    };
            List<String> choices = setting.type().choices();
            (choices.isEmpty() ? types : choices).forEach(key.putArray(choices.isEmpty() ? "type" : "enum")::add);
            if (setting.type().form() == ValueType.Form.SWITCH) {
                keys.putObject("no-" + setting.name())
                        .put("description", "Turns " + setting + " off.")
                        .put("type", "boolean");
            }
        }
        isCurrent("spec.schema.json", schema.toPrettyString().replace("\r", "") + "\n");
    }

    @Test
    void noTwoSettingsHaveOneName() {
        assertThat(AllSettings.LIST).map(Setting::name).doesNotHaveDuplicates().doesNotContain("version", "config");
    }
}
