package dev.flinkps.cli.internal.deep;

import dev.flinkps.data.BadInputException;
import dev.flinkps.deep.optimize.Method;
import dev.flinkps.deep.optimize.Setting;
import dev.flinkps.ml.internal.given.Require;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** The options of {@code deep} that take lists, and the runs that their combinations make. */
final class Sweep {
    private static final int MOST_RUNS = 200;

    /** One combination. Its name shows what differs from the others. */
    record Point(String name, Method method, Map<Setting, Double> settings) {}

    @Option(
            names = {"--dist-optimizer", "--dist_optimizer"},
            split = ",",
            paramLabel = "NAME",
            defaultValue = "lsgd",
            description = "lsgd (the default), easgd, dataparallel, lars, or sgd on one worker.")
    private List<String> methods = List.of();

    private final Map<Setting, OptionSpec> lists = new EnumMap<>(Setting.class);

    @CommandLine.Spec
    void addTo(CommandSpec command) {
        add(command, Setting.BATCH_SIZE, "N", "Images for each worker and step (default: 128).");
        add(command, Setting.LR, "X", "The learning rate (default: 0.02 for sgd, 4 for lars, and otherwise 0.04).");
        add(command, Setting.MOM, "X", "The momentum (default: 0.9).");
        add(command, Setting.WEIGHT_DECAY, "X", "Default: 0.0001.");
        add(command, Setting.G_COMM, "N", "Steps between exchanges among all workers (default: 4).");
        add(command, Setting.L_COMM, "N", "Steps between exchanges in a group (default: a quarter of --g-comm).");
        add(command, Setting.AVG_SIZE, "N", "Losses whose mean picks the leader (default: a quarter of --g-comm).");
        add(command, Setting.C1, "X", "The pull to the group's leader at an exchange (default: 0.1).");
        add(
                command,
                Setting.C2,
                "X",
                "The pull to the overall leader (default: 0.1), or the beta of easgd (default: 0.43).");
        add(command, Setting.P1, "X", "The pull to the group's leader between exchanges (default: 0.1).");
        add(command, Setting.P2, "X", "The pull to the overall leader between exchanges (default: 0.1).");
        add(command, Setting.NUM_GROUPS, "N", "Equal groups that --workers form (default: 1).");
    }

    private void add(CommandSpec command, Setting setting, String label, String help) {
        String[] spellings = Stream.of(flagOf(setting), "--" + setting.name().toLowerCase(Locale.ROOT))
                .distinct()
                .toArray(String[]::new);
        OptionSpec flag = OptionSpec.builder(spellings)
                .type(List.class)
                .auxiliaryTypes(Double.class)
                .splitRegex(",")
                .paramLabel(label)
                .description(help)
                .build();
        lists.put(setting, flag);
        command.addOption(flag);
    }

    static String flagOf(Setting setting) {
        return "--" + setting.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    private static Method methodOf(String name) {
        String bare = name.replaceAll("[-_ ]", "").replaceFirst("(?i)^sequential(sgd)?$", "sgd");
        return Arrays.stream(Method.values())
                .filter(method -> nameOf(method).equalsIgnoreCase(bare))
                .findAny()
                .orElseThrow(() -> new BadInputException(
                        "--dist-optimizer is lsgd, easgd, dataparallel, lars or sgd, not \"" + name + "\"."));
    }

    static String nameOf(Method method) {
        return method.name().replace("_", "").toLowerCase(Locale.ROOT);
    }

    private static boolean matters(Setting setting, Method method) {
        return switch (setting) {
            case G_COMM, C2 -> method.isLocal();
            case L_COMM, AVG_SIZE, C1, P1, P2, NUM_GROUPS -> method == Method.LSGD;
            default -> true;
        };
    }

    /** A setting that a method does not have makes no more runs of it. */
    List<Point> points() {
        List<Point> points = methods.stream()
                .map(Sweep::methodOf)
                .distinct()
                .map(method -> new Point(nameOf(method), method, Map.of()))
                .toList();
        for (Map.Entry<Setting, OptionSpec> list : lists.entrySet()) {
            List<Double> given = list.getValue().getValue();
            List<Double> values =
                    given == null ? List.of() : given.stream().distinct().toList();
            points = points.stream()
                    .flatMap(point -> values.isEmpty() || !matters(list.getKey(), point.method)
                            ? Stream.of(point)
                            : values.stream().map(value -> extended(point, list.getKey(), value, values.size() > 1)))
                    .limit(MOST_RUNS + 1)
                    .toList();
        }
        Require.that(
                !points.isEmpty() && points.size() <= MOST_RUNS,
                "The lists must make from 1 to " + MOST_RUNS + " runs.");
        return points;
    }

    private static Point extended(Point point, Setting setting, double value, boolean varies) {
        Map<Setting, Double> settings = new HashMap<>(point.settings);
        settings.put(setting, value);
        return new Point(
                point.name
                        + (varies
                                ? "-" + setting.name().toLowerCase(Locale.ROOT)
                                        + String.valueOf(value).replaceFirst("\\.0$", "")
                                : ""),
                point.method,
                settings);
    }
}
