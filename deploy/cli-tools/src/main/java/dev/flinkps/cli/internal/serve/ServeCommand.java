package dev.flinkps.cli.internal.serve;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.learn.ModelSettings.RANK;
import static dev.flinkps.ml.settings.InputSettings.KAFKA_PROPERTY;
import static dev.flinkps.ml.spec.ColumnSettings.CATEGORICAL;
import static dev.flinkps.ml.spec.ColumnSettings.CLASSES;
import static dev.flinkps.ml.spec.ColumnSettings.COLUMNS;
import static dev.flinkps.ml.spec.ColumnSettings.DATE_ORDER;
import static dev.flinkps.ml.spec.ColumnSettings.DECIMAL;
import static dev.flinkps.ml.spec.ColumnSettings.FORMAT;
import static dev.flinkps.ml.spec.ColumnSettings.ID;
import static dev.flinkps.ml.spec.ColumnSettings.IGNORE;
import static dev.flinkps.ml.spec.ColumnSettings.NUMBERS;
import static dev.flinkps.ml.spec.ColumnSettings.SCHEMA;
import static dev.flinkps.ml.spec.ColumnSettings.SEPARATOR;
import static dev.flinkps.ml.spec.ColumnSettings.WEIGHT;

import dev.flinkps.cli.internal.terminal.Failures;
import dev.flinkps.cli.internal.terminal.SettingFlags;
import dev.flinkps.cli.internal.terminal.TerminalCommand;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.FormatChoice;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ModelShape;
import dev.flinkps.ml.learn.Optimizer;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.spec.ColumnSettings;
import dev.flinkps.ml.spec.Setting;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.ModelView;
import dev.flinkps.publish.Scorer;
import dev.flinkps.statefun.FunctionServer;
import dev.flinkps.statefun.ParameterFunctions;
import dev.flinkps.table.ParameterTable;
import dev.flinkps.update.Updates;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "serve",
        description =
                "With --model-dir, score records and recommend items over HTTP, in KServe's V1 and V2 protocols. Without it, run the function server for Stateful Functions, which the options from --kafka on are for.")
final class ServeCommand extends TerminalCommand {
    private static final Pattern TABLE = Pattern.compile("([\\w.-]{1,100}):([1-9][0-9]{0,3})");
    private static final List<String> TOPICS = List.of("store", "predict", "versions", "replies");

    @Option(names = "--port", paramLabel = "N", description = "Default: ${DEFAULT-VALUE}.")
    private int port = 8000;

    @Option(
            names = "--bind",
            paramLabel = "ADDRESS",
            description = "Where to listen. The function server has no authentication (default: ${DEFAULT-VALUE}).")
    private String bind = "127.0.0.1";

    @Mixin
    private ModelServing http = new ModelServing();

    @Option(
            names = "--kafka",
            paramLabel = "HOST:PORT",
            description = "Create the topics of module.yaml on this broker, if they are missing.")
    private @Nullable String broker;

    @Option(
            names = "--shards",
            paramLabel = "N",
            description = "Each holds up to 4 MiB. Another count starts with empty state (default: ${DEFAULT-VALUE}).")
    private int shards = 64;

    @Option(names = "--table", paramLabel = "NAME:WIDTH", description = "A table for push and pull. May be repeated.")
    private List<String> tables = new ArrayList<>();

    @Option(names = "--optimizer", paramLabel = "NAME", description = "As for train. Without one, pushes are added.")
    private @Nullable Optimizer optimizer;

    @Option(
            names = "--lr",
            paramLabel = "X",
            description = "The optimizer's learning rate (default: ${DEFAULT-VALUE}).")
    private double rate = 0.1;

    /** They say what the versions hold. Classes are answered by their number, from 0. */
    @Mixin
    private SettingFlags flags = new SettingFlags(List.of(MODEL, RANK, KAFKA_PROPERTY), ColumnSettings.ALL);

    @Override
    public Integer call() throws Exception {
        Require.between("--port", port, 0, 65_535);
        InetSocketAddress address = new InetSocketAddress(bind, port);
        Require.that(!address.isUnresolved(), "--bind: there is no address " + bind + ".");
        for (CommandLine.Model.OptionSpec option : terminal.given().matchedOptions()) {
            String name = option.longestName();
            Require.that(
                    name.matches("--port|--bind|--kafka-.*")
                            || ModelServing.options().contains(name) == !http.locations.isEmpty(),
                    name
                            + (http.locations.isEmpty()
                                    ? " needs --model-dir."
                                    : " does not go with --model-dir: a model says itself what it is."));
        }
        if (http.locations.isEmpty()) {
            serveFunctions(address);
        } else {
            http.run(address, flags.spec(), terminal);
        }
        return 0;
    }

    private void serveFunctions(InetSocketAddress address) throws Exception {
        Require.between("--shards", shards, 1, 65_536);
        Require.that(rate > 0 && Double.isFinite(rate), "--lr must be above 0, but is " + rate + ".");
        Require.that(
                tables.stream()
                                .map(table -> table.replaceFirst(":.*", ""))
                                .distinct()
                                .count()
                        == tables.size(),
                "Two tables have the same name.");
        Spec own = flags.spec();
        ModelKind kind = own.get(MODEL);
        RecordFormat records =
                new FormatChoice(own).forNewModel(Optional.empty(), kind).withLabels(Labels.OPTIONAL);
        Require.that(!kind.hasManyClasses() || !records.classes().isEmpty(), "softmax needs --classes.");
        Spec model = own.with(MODEL, kind).withDefault(RANK, 16);
        ParameterFunctions functions = ParameterFunctions.of(
                        tables.stream().map(this::table).toArray(ParameterTable[]::new))
                .withShards(shards)
                .withScorers(properties -> {
                    Spec trained = Spec.ofModel(properties);
                    Stream.of(MODEL, RANK, CLASSES)
                            .filter(trained::has)
                            .forEach(setting -> requireSame(setting, trained, model));
                    return new RecordScoring(
                            Predictor.of(kind.hasFields() || new ModelShape(trained).hasOwnHeads() ? trained : model),
                            formatOf(records, trained));
                });
        for (String topic : broker == null ? List.<String>of() : TOPICS) {
            Places.topic(own, "kafka://" + broker + "/flinkps-" + topic).createIfMissing();
        }
        try (FunctionServer server = new FunctionServer(functions.functions(), address)) {
            terminal.err().println("Serving functions at http://" + bind + ":" + server.port() + "/ until Ctrl-C.");
            new CountDownLatch(1).await();
        } catch (BindException e) {
            throw new BadInputException(bind + ":" + port + " cannot be used: " + e.getMessage() + ".", e);
        }
    }

    private record RecordScoring(Predictor predictor, RecordFormat format) implements Scorer<String, Float> {
        @Override
        public Float score(String record, ModelView values) {
            return predictor.score(exampleOf(record, format), values);
        }
    }

    private static SparseExample exampleOf(String record, RecordFormat format) {
        try {
            return format.parse(record).orElseThrow(() -> new BadInputException("The record is empty."));
        } catch (BadInputException e) {
            throw Failures.withFlags(e);
        }
    }

    /** A table's columns are those of the version's schema. Only how the records are spelled is up to this server. */
    private static RecordFormat formatOf(RecordFormat own, Spec trained) {
        if (!trained.has(SCHEMA) || !own.isTable()) {
            if (trained.has(FORMAT)) {
                requireSameFeatures(own.spec(), trained);
            }
            return own;
        }
        Spec spelling = own.spec().only(List.of(FORMAT, COLUMNS, SEPARATOR, DECIMAL, DATE_ORDER));
        return RecordFormat.of(spelling.over(trained.without(ColumnSettings.OF_ONE_FILE)))
                .withLabels(Labels.OPTIONAL);
    }

    /** Records would otherwise get other keys than in training, and be scored wrongly without a sign. */
    private static void requireSameFeatures(Spec own, Spec trained) {
        String format = trained.get(FORMAT);
        Require.that(
                format.equals(own.get(FORMAT))
                        || Set.of("csv", "json", "avro", "protobuf", "debezium-json")
                                .containsAll(List.of(format, own.get(FORMAT))),
                "A version was trained on " + format
                        + " records. Serve with that --format, and publish a full version.");
        Stream.of(NUMBERS, CATEGORICAL, IGNORE, ID, WEIGHT)
                .forEach(setting ->
                        requireSame(setting, trained.withDefault(NUMBERS, "bins"), own.withDefault(NUMBERS, "bins")));
    }

    private static void requireSame(Setting<?> setting, Spec trained, Spec own) {
        String value = trained.text(setting).orElse("not given");
        Require.that(
                value.equalsIgnoreCase(own.text(setting).orElse("not given")),
                "A version was trained with --" + setting.name() + " " + value
                        + ". Serve with the same, and publish a full version.");
    }

    private ParameterTable table(String option) {
        Matcher parts = TABLE.matcher(option);
        Require.that(
                parts.matches(), "--table takes NAME:WIDTH, with a width below 10000, but got \"" + option + "\".");
        return ParameterTable.sparse(parts.group(1), Integer.parseInt(parts.group(2)))
                .updatedBy(optimizer == null ? Updates.add() : optimizer.updateFunction(rate));
    }
}
