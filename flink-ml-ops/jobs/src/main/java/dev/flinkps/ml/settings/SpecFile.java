package dev.flinkps.ml.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.TextNode;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.HeadSpec;
import dev.flinkps.ml.spec.NamedEntries;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.ml.spec.ValueType;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.Mark;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;

/** A spec as YAML, with a key for each setting. A value is taken as it is spelled, so {@code no} and {@code 007} stay what they are. */
public final class SpecFile {
    private static final int MOST_BYTES = 2 << 20;
    private static final Pattern NOTHING = Pattern.compile("|~|null");
    private static final Pattern PLAIN = Pattern.compile("(?!null$)[\\w/.]([\\w/. :+-]*[\\w/.])?");

    private static final Set<ValueType.Form> LISTS =
            Set.of(ValueType.Form.LIST, ValueType.Form.PAIRS, ValueType.Form.NAMED);

    private final String source;
    private final Set<Setting<?>> seen = new HashSet<>();
    private Spec spec = Spec.EMPTY;

    private SpecFile(String source) {
        this.source = source;
    }

    /**
     * Reads a file of up to 2 MiB, on any of Flink's file systems.
     *
     * @throws BadInputException with the line, for a key or a value that no setting has
     */
    public static Spec read(String location) throws IOException {
        org.apache.flink.core.fs.Path path = Locations.flinkPath(location);
        try (InputStream in = path.getFileSystem().open(path)) {
            return new SpecFile(location).load(in.readNBytes(MOST_BYTES + 1));
        }
    }

    /** Likewise from a text. */
    public static Spec parse(String yaml) {
        return new SpecFile("spec").load(yaml.getBytes(UTF_8));
    }

    private Spec load(byte[] yaml) {
        Require.that(yaml.length <= MOST_BYTES, source + " is larger than the limit of 2 MiB for a spec.");
        try {
            new Compose(LoadSettings.builder().build())
                    .composeInputStream(new ByteArrayInputStream(yaml))
                    .ifPresent(this::addAll);
            return spec;
        } catch (MarkedYamlEngineException e) {
            // Its own message quotes the line, which may hold a password.
            throw new BadInputException(
                    placeOf(e.getContextMark().or(e::getProblemMark)) + "this is not YAML: " + e.getProblem()
                            + ". A key needs a colon and a blank after it, and a text with backslashes needs single quotes or none.");
        } catch (StackOverflowError e) {
            throw new BadInputException(source + " is nested too deeply.");
        } catch (YamlEngineException e) {
            throw new BadInputException(source + " cannot be read as YAML. Save it as plain text in UTF-8.");
        }
    }

    private String placeOf(Optional<Mark> mark) {
        return source + mark.map(at -> ":" + (at.getLine() + 1)).orElse("") + ": ";
    }

    private void addAll(Node root) {
        if (!(root instanceof MappingNode mapping)) {
            throw new BadInputException(
                    placeOf(root.getStartMark()) + "a spec is a line such as \"model: fm\" for each setting.");
        }
        for (NodeTuple entry : mapping.getValue()) {
            try {
                add(textOf(entry.getKeyNode(), "a key"), entry.getValueNode());
            } catch (BadInputException e) {
                throw new BadInputException(placeOf(entry.getKeyNode().getStartMark()) + e.getMessage(), e);
            }
        }
    }

    private void add(String key, Node value) {
        Setting<?> setting = AllSettings.named(key)
                .orElseThrow(() -> new BadInputException("there is no setting \"" + key.split("[=:]", -1)[0]
                        + "\". The nearest is \"" + nearestTo(key) + "\"."));
        Require.that(seen.add(setting), setting + " is given twice.");
        ValueType.Form form = setting.type().form();
        String text;
        if (value instanceof MappingNode names && form == ValueType.Form.NAMED) {
            addNamed(setting, names);
            return;
        } else if (value instanceof MappingNode pairs && form == ValueType.Form.PAIRS) {
            text = ValueType.NAMES
                    .printer()
                    .apply(pairs.getValue().stream()
                            .map(pair -> textOf(pair.getKeyNode(), "a key of " + setting) + ":"
                                    + textOf(pair.getValueNode(), "an entry of " + setting))
                            .toList());
        } else if (value instanceof SequenceNode list && (LISTS.contains(form) || isRepeated(form))) {
            List<String> elements = list.getValue().stream()
                    .map(element -> textOf(element, "an element of " + setting))
                    .toList();
            text = isRepeated(form)
                    ? oneOnEachLine(elements)
                    : ValueType.NAMES.printer().apply(elements);
        } else if (value instanceof MappingNode entries && form == ValueType.Form.ENTRIES) {
            text = oneOnEachLine(entries.getValue().stream()
                    .map(entry -> textOf(entry.getKeyNode(), "a key of " + setting) + "="
                            + textOf(entry.getValueNode(), "an entry of " + setting))
                    .toList());
        } else {
            text = textOf(value, setting.toString());
        }
        if (!key.equals(setting.name())) {
            spec = Boolean.TRUE.equals(setting.parse(text)) ? spec.withText(setting, "false") : spec;
        } else if (text.isEmpty() && value instanceof SequenceNode && setting.equals(ColumnSettings.CROSS)) {
            spec = spec.withText(setting, ColumnSettings.NO_CROSS);
        } else if (!text.isEmpty() || value instanceof ScalarNode) {
            spec = spec.withText(setting, text);
        }
    }

    /** A head's feed is a setting of its own, since a model that learns on keeps its heads, but not its input. */
    private void addNamed(Setting<?> setting, MappingNode names) {
        Map<String, Map<String, String>> own = new LinkedHashMap<>();
        Map<String, Map<String, String>> feeds = new LinkedHashMap<>();
        for (NodeTuple named : names.getValue()) {
            String name = textOf(named.getKeyNode(), "a name of " + setting);
            Map<String, String> entries = entriesOf(name, named.getValueNode());
            Require.that(own.put(name, entries) == null, setting + " has \"" + name + "\" twice.");
            for (String key :
                    setting.equals(ColumnSettings.HEADS) ? List.copyOf(entries.keySet()) : List.<String>of()) {
                Require.that(
                        HeadSpec.KEYS.contains(key) || Feeds.KEYS.contains(key),
                        "head \"" + name + "\" has no key \"" + key + "\". A head takes "
                                + String.join(", ", HeadSpec.KEYS) + ", " + String.join(", ", Feeds.KEYS) + ".");
                if (Feeds.KEYS.contains(key)) {
                    feeds.computeIfAbsent(name, unused -> new LinkedHashMap<>()).put(key, entries.remove(key));
                }
            }
        }
        spec = spec.withText(
                setting, own.isEmpty() && setting.equals(ColumnSettings.FEATURES) ? "none" : NamedEntries.print(own));
        if (!feeds.isEmpty()) {
            Require.that(seen.add(JoinSettings.FEEDS), "the heads' feeds are given twice.");
            spec = spec.with(JoinSettings.FEEDS, feeds);
        }
    }

    private static Map<String, String> entriesOf(String name, Node node) {
        Map<String, String> entries = new LinkedHashMap<>();
        if (node instanceof MappingNode keys) {
            for (NodeTuple entry : keys.getValue()) {
                String key = textOf(entry.getKeyNode(), "a key of " + name);
                String text = entry.getValueNode() instanceof SequenceNode list
                        ? ValueType.NAMES
                                .printer()
                                .apply(list.getValue().stream()
                                        .map(element -> textOf(element, "an element of " + key))
                                        .toList())
                        : textOf(entry.getValueNode(), key + " of " + name);
                Require.that(entries.put(key, text) == null, name + " has \"" + key + "\" twice.");
            }
        } else {
            Require.that(
                    node instanceof ScalarNode scalar
                            && NOTHING.matcher(scalar.getValue()).matches(),
                    name + " takes keys with values, as in {kind: binary}.");
        }
        return entries;
    }

    private static boolean isRepeated(ValueType.Form form) {
        return form == ValueType.Form.REPEATED || form == ValueType.Form.ENTRIES;
    }

    /** A long value, such as a JAAS entry, may be written over several lines. */
    private static String oneOnEachLine(List<String> elements) {
        return elements.stream()
                .map(element -> element.strip().replace('\n', ' '))
                .collect(Collectors.joining("\n"));
    }

    private static String textOf(Node node, String what) {
        if (!(node instanceof ScalarNode scalar)) {
            throw new BadInputException(what + " takes a single value.");
        }
        Require.that(!scalar.isPlain() || !NOTHING.matcher(scalar.getValue()).matches(), what + " needs a value.");
        return scalar.getValue();
    }

    private static String nearestTo(String key) {
        String typed = key.substring(0, Math.min(key.length(), 40)).toLowerCase(Locale.ROOT);
        String initials = typed.replaceAll("([a-z])[a-z]*[_ -]?", "$1");
        return AllSettings.LIST.stream()
                .map(Setting::name)
                .min(Comparator.comparingInt(name -> name.equals(initials) ? 0 : edits(typed, name)))
                .orElseThrow();
    }

    /** The fewest letters to add or drop. So two letters that have changed places count as little as one wrong letter. */
    private static int edits(String typed, String name) {
        int[][] shared = new int[typed.length() + 1][name.length() + 1];
        for (int i = 0; i < typed.length(); i++) {
            for (int j = 0; j < name.length(); j++) {
                shared[i + 1][j + 1] = typed.charAt(i) == name.charAt(j)
                        ? shared[i][j] + 1
                        : Math.max(shared[i][j + 1], shared[i + 1][j]);
            }
        }
        return typed.length() + name.length() - 2 * shared[typed.length()][name.length()];
    }

    /** What {@link #parse} reads, in the order of the reference. Settings that are never stored, and so may be secret, are left out. */
    public static String write(Spec spec) {
        StringBuilder yaml = new StringBuilder();
        for (Setting<?> setting : AllSettings.LIST) {
            if (setting.equals(ColumnSettings.HEADS) && spec.has(setting)) {
                yaml.append("heads:\n");
                for (HeadSpec head : spec.get(ColumnSettings.HEADS)) {
                    Map<String, String> feed =
                            spec.find(JoinSettings.FEEDS).orElse(Map.of()).getOrDefault(head.name(), Map.of());
                    yaml.append(lineOf(
                            head.name(), Stream.concat(head.entries().entrySet().stream(), feed.entrySet().stream())));
                }
            } else if (setting.equals(ColumnSettings.FEATURES) && spec.has(setting)) {
                yaml.append(spec.get(ColumnSettings.FEATURES).isEmpty() ? "features: {}\n" : "features:\n");
                spec.get(ColumnSettings.FEATURES)
                        .forEach(feature -> yaml.append(lineOf(feature.name(), feature.entries().entrySet().stream())));
            } else if (spec.has(setting)
                    && !setting.is(Setting.Trait.OF_ONE_START)
                    && !(setting.equals(JoinSettings.FEEDS) && spec.has(ColumnSettings.HEADS))) {
                String value = spec.get(setting) instanceof List<?> list
                        ? list.stream()
                                .map(element -> quoted(element.toString()))
                                .collect(Collectors.joining(", ", "[", "]"))
                        : quoted(spec.text(setting).orElseThrow());
                yaml.append(setting.name()).append(": ").append(value).append('\n');
            }
        }
        return yaml.toString();
    }

    private static String lineOf(String name, Stream<Map.Entry<String, String>> entries) {
        return "  " + quoted(name) + ": "
                + entries.map(entry -> entry.getKey() + ": " + quoted(entry.getValue()))
                        .collect(Collectors.joining(", ", "{", "}\n"));
    }

    private static String quoted(String text) {
        if (PLAIN.matcher(text).matches() && !text.contains(": ")) {
            return text;
        }
        return text.chars().anyMatch(Character::isISOControl)
                ? TextNode.valueOf(text).toString()
                : "'" + text.replace("'", "''") + "'";
    }
}
