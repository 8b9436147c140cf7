package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.resume.Checkpoints;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.Forgetting;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.job.Directories;
import dev.flinkps.ml.internal.job.IdKeys;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.settings.InputSettings;
import dev.flinkps.ml.settings.PublishSettings;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "forget",
        description =
                "Remove ids for good from a saved model, from all kept versions, and from the job that writes them.")
final class ForgetCommand extends ReportingCommand {
    private static final int MOST_IDS = 100_000;

    @Parameters(
            paramLabel = "COLUMN=VALUE",
            arity = "1..*",
            description = "Such as user_id=u380. A model of ratings has the columns user and item.")
    private List<String> ids = List.of();

    @Option(
            names = "--model-dir",
            required = true,
            paramLabel = "DIR",
            description =
                    "The --output or the --publish directory of train. The other one of the same run is found too. The job may be running.")
    private String directory = "";

    @Option(
            names = "--checkpoint-dir",
            paramLabel = "DIR",
            description = "For a job that has saved and published nothing yet, if train was given one.")
    private @Nullable String checkpoints;

    @Override
    public Integer call() throws IOException, InterruptedException {
        Require.that(
                !KafkaTopic.isNamedBy(directory),
                directory
                        + " is a topic, whose records cannot be changed. Name the job's --output, and its next version will drop the rows.");
        Require.that(ids.size() <= MOST_IDS, "At most " + MOST_IDS + " ids can be forgotten at once.");
        String own = Directories.nameOf(directory);
        List<Spec> found = specsIn(own, checkpoints);
        Require.that(
                !found.isEmpty(),
                directory + " holds no model and no versions, and no job has a checkpoint for it yet.");
        // A copy of a directory must not reach back to its original.
        List<String> directories = Stream.concat(
                        Stream.of(own),
                        found.stream()
                                .map(spec -> spec.get(InputSettings.DIRECTORIES))
                                .filter(all -> all.contains(own))
                                .flatMap(List::stream))
                .distinct()
                .toList();
        Set<Spec> specs = new LinkedHashSet<>(found);
        for (String other : directories.subList(1, directories.size())) {
            specs.addAll(specsIn(other, null));
        }
        List<IdKeys> models = specs.stream().map(IdKeys::new).toList();
        ids.forEach(id -> add(id, models));
        Map<String, long[]> keys = new TreeMap<>();
        models.forEach(model -> model.keys()
                .forEach((table, more) -> keys.merge(
                        table,
                        more,
                        (one, other) -> LongStream.concat(Arrays.stream(one), Arrays.stream(other))
                                .distinct()
                                .toArray())));
        long rows = 0;
        int files = 0;
        for (String each : directories) {
            boolean isOutput = Models.exists(each)
                    || specs.stream()
                            .anyMatch(
                                    spec -> spec.get(InputSettings.DIRECTORIES).indexOf(each) == 0);
            boolean hasVersions = !isOutput || !Models.versions(each).isEmpty();
            List<String> lookups = specs.stream()
                    .flatMap(spec -> Stream.concat(
                            isOutput ? Directories.lookupsOf(spec, true).stream() : Stream.empty(),
                            hasVersions ? Directories.lookupsOf(spec, false).stream() : Stream.empty()))
                    .distinct()
                    .toList();
            Forgetting.Erased erased = Forgetting.forget(each, keys, lookups);
            rows += erased.rowsOfModel();
            files += erased.filesOfVersions() + erased.filesOfLookups();
        }
        explain(models, specs, rows + files > 0);
        report.put("ids", ids.size())
                .put("directories", directories)
                .put("rows_of_saved_model", rows)
                .put("files_rewritten", files)
                .print(terminal.out());
        return 0;
    }

    /** A resume may have changed the columns, so each kept version counts. */
    private static List<Spec> specsIn(String directory, @Nullable String checkpoints) throws IOException {
        Set<Map<String, String>> all = new LinkedHashSet<>();
        if (Models.exists(directory)) {
            all.add(Models.open(directory).properties());
        }
        for (long version : Models.versions(directory)) {
            try {
                all.add(Models.versionProperties(directory, version));
            } catch (IOException | BadInputException e) {
                if (Models.versions(directory).contains(version)) {
                    throw e;
                }
            }
        }
        Checkpoints.latestProperties(checkpoints, directory)
                .filter(properties -> !properties.isEmpty())
                .ifPresent(all::add);
        return all.stream().map(Spec::ofModel).toList();
    }

    private static void add(String id, List<IdKeys> models) {
        String[] pair = id.split("=", 2);
        Require.that(pair.length == 2, BadLine.quoted(id) + " is not of the form COLUMN=VALUE.");
        boolean isUsed = false;
        for (IdKeys model : models) {
            isUsed |= model.add(pair[0], pair[1]);
        }
        Require.that(
                isUsed,
                "The model has no column " + BadLine.quoted(pair[0]) + ". Its columns of names are "
                        + BadLine.quoted(models.stream()
                                .flatMap(model -> model.columns().stream())
                                .distinct()
                                .toList()) + ".");
    }

    private void explain(List<IdKeys> models, Set<Spec> specs, boolean foundAny) {
        if (!foundAny) {
            terminal.warn(
                    "No saved or published row had to be erased. If you expected some, check the id's spelling and case.");
        }
        terminal.say("Jobs in these directories will not learn " + (ids.size() == 1 ? "the id" : "the ids")
                + " again. Out of reach are:");
        Stream.of(
                        models.stream().flatMap(model -> model.beyondReach().stream()),
                        specs.stream()
                                .flatMap(spec -> spec.get(PublishSettings.PUBLISH).stream())
                                .filter(KafkaTopic::isNamedBy)
                                .map(topic -> "the earlier records of " + topic + ", until Kafka deletes them"),
                        Stream.of(
                                "its effect on other weights",
                                "earlier savepoints and checkpoints, traces, exports, predictions and the data itself"))
                .flatMap(lines -> lines)
                .distinct()
                .forEach(line -> terminal.say("  " + line));
    }
}
