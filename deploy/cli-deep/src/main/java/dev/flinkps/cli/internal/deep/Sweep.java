package dev.flinkps.cli.internal.deep;

import dev.flinkps.data.BadInputException;
import dev.flinkps.deep.optimize.Method;
import dev.flinkps.deep.optimize.Setting;
import dev.flinkps.ml.internal.given.Require;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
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

    @Option(
            names = {"--batch-size", "--batch_size"},
            split = ",",
            paramLabel = "N",
            description = "Images for each worker and step (default: 128).")
    private List<Double> batchSize = new ArrayList<>();

    @Option(
            names = "--lr",
            split = ",",
            paramLabel = "X",
            description = "The learning rate (default: 0.02 for sgd, 4 for lars, and otherwise 0.04).")
    private List<Double> lr = new ArrayList<>();

    @Option(names = "--mom", split = ",", paramLabel = "X", description = "The momentum (default: 0.9).")
    private List<Double> mom = new ArrayList<>();

    @Option(
            names = {"--weight-decay", "--weight_decay"},
            split = ",",
            paramLabel = "X",
            description = "Default: 0.0001.")
    private List<Double> weightDecay = new ArrayList<>();

    @Option(
            names = {"--g-comm", "--g_comm"},
            split = ",",
            paramLabel = "N",
            description = "Steps between exchanges among all workers (default: 4).")
    private List<Double> gComm = new ArrayList<>();

    @Option(
            names = {"--l-comm", "--l_comm"},
            split = ",",
            paramLabel = "N",
            description = "Steps between exchanges in a group (default: a quarter of --g-comm).")
    private List<Double> lComm = new ArrayList<>();

    @Option(
            names = {"--avg-size", "--avg_size"},
            split = ",",
            paramLabel = "N",
            description = "Losses whose mean picks the leader (default: a quarter of --g-comm).")
    private List<Double> avgSize = new ArrayList<>();

    @Option(
            names = "--c1",
            split = ",",
            paramLabel = "X",
            description = "The pull to the group's leader at an exchange (default: 0.1).")
    private List<Double> c1 = new ArrayList<>();

    @Option(
            names = "--c2",
            split = ",",
            paramLabel = "X",
            description = "The pull to the overall leader (default: 0.1), or the beta of easgd (default: 0.43).")
    private List<Double> c2 = new ArrayList<>();

    @Option(
            names = "--p1",
            split = ",",
            paramLabel = "X",
            description = "The pull to the group's leader between exchanges (default: 0.1).")
    private List<Double> p1 = new ArrayList<>();

    @Option(
            names = "--p2",
            split = ",",
            paramLabel = "X",
            description = "The pull to the overall leader between exchanges (default: 0.1).")
    private List<Double> p2 = new ArrayList<>();

    @Option(
            names = {"--num-groups", "--num_groups"},
            split = ",",
            paramLabel = "N",
            description = "Equal groups that --workers form (default: 1).")
    private List<Double> numGroups = new ArrayList<>();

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
        Map<Setting, List<Double>> lists = new EnumMap<>(Map.of(
                Setting.BATCH_SIZE,
                batchSize,
                Setting.LR,
                lr,
                Setting.MOM,
                mom,
                Setting.WEIGHT_DECAY,
                weightDecay,
                Setting.G_COMM,
                gComm,
                Setting.L_COMM,
                lComm));
        lists.putAll(Map.of(
                Setting.AVG_SIZE,
                avgSize,
                Setting.C1,
                c1,
                Setting.C2,
                c2,
                Setting.P1,
                p1,
                Setting.P2,
                p2,
                Setting.NUM_GROUPS,
                numGroups));
        List<Point> points = methods.stream()
                .map(Sweep::methodOf)
                .distinct()
                .map(method -> new Point(nameOf(method), method, Map.of()))
                .toList();
        for (Map.Entry<Setting, List<Double>> list : lists.entrySet()) {
            List<Double> values = list.getValue().stream().distinct().toList();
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
