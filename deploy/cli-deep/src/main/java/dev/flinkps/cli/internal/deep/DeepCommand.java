package dev.flinkps.cli.internal.deep;

import static dev.flinkps.ml.settings.CommandSettings.CHECKPOINT_DIR;
import static dev.flinkps.ml.settings.CommandSettings.RESUME;

import dev.flinkps.cli.internal.dispatch.Commands;
import dev.flinkps.cli.internal.flink.FlinkTarget;
import dev.flinkps.cli.internal.report.HtmlPage;
import dev.flinkps.cli.internal.resume.Checkpoints;
import dev.flinkps.cli.internal.terminal.Failures;
import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.cli.internal.terminal.SettingFlags;
import dev.flinkps.data.BadInputException;
import dev.flinkps.deep.data.ImageSet;
import dev.flinkps.deep.net.ImageClassifier;
import dev.flinkps.deep.net.Net;
import dev.flinkps.deep.optimize.DeepTraining;
import dev.flinkps.deep.optimize.Method;
import dev.flinkps.deep.optimize.Setting;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "deep",
        description = {
            Commands.DEEP,
            "Options may have hyphens or underscores. Those from --dist-optimizer to --num-groups take lists, such as --lr 0.1,0.01, and each combination is a run."
        })
final class DeepCommand extends ReportingCommand {
    @Mixin
    private DeepParts parts = new DeepParts();

    @Mixin
    private Sweep sweep = new Sweep();

    @Option(
            names = "--epochs",
            paramLabel = "N",
            description = "Passes over the images, by all workers together (default: 12, or with --minutes no limit).")
    private @Nullable Integer epochs;

    @Option(names = "--minutes", paramLabel = "X", description = "End each run after this long.")
    private double minutes;

    @Option(
            names = {"--test-every", "--test_every"},
            paramLabel = "N",
            description = "Steps between tests (default: an epoch).")
    private int testEvery;

    @Option(
            names = {"--free-pace", "--free_pace"},
            description = "For lsgd and easgd: fast workers take more steps. Results then depend on timing.")
    private boolean freePace;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description =
                    "Seeds the weights, the order of the images, and all else that is random (default: ${DEFAULT-VALUE}).")
    private long seed;

    @Option(
            names = "--threads",
            paramLabel = "N",
            description = "For each worker (default: this machine's cores, shared out; on a cluster, 1).")
    private @Nullable Integer threads;

    @Option(
            names = "--output",
            paramLabel = "DIR",
            description =
                    "Gets a folder for each run, and report.html with all runs that are there (default: --checkpoints-dir).")
    private @Nullable Path output;

    @Option(
            names = {"--exp-name", "--exp_name"},
            paramLabel = "NAME",
            description = "Starts the names of the runs.")
    private @Nullable String experiment;

    @Option(names = "--overwrite", description = "Replace runs of the same names.")
    private boolean overwrite;

    @Option(
            names = {"--checkpoints-dir", "--checkpoints_dir"},
            paramLabel = "DIR",
            description = "The same as --checkpoint-dir.")
    private @Nullable String checkpointsDirectory;

    @Option(
            hidden = true,
            names = {
                "--dist-ip",
                "--dist_ip",
                "--dist-port",
                "--dist_port",
                "--dist-url",
                "--dist_url",
                "--dist-backend",
                "--dist_backend",
                "--cur-group",
                "--cur_group",
                "--rank",
                "--local-rank",
                "--local_rank",
                "--world-size",
                "--world_size",
                "--master-addr",
                "--master_addr",
                "--master-port",
                "--master_port",
                "--num-gpus",
                "--num_gpus",
                "--ip",
                "--port"
            })
    private List<String> addresses = new ArrayList<>();

    @Mixin
    private SettingFlags flags = new SettingFlags(FlinkTarget.SETTINGS, Checkpoints.SETTINGS);

    @Override
    public Integer call() throws Exception {
        long start = System.nanoTime();
        Require.that(
                addresses.isEmpty(),
                "Leave out addresses, ports, ranks and devices: Flink starts, numbers and connects the workers. Run this command once, with --workers, and --cluster for several machines.");
        Require.that(
                experiment == null || experiment.matches("(?U)\\w[\\w .=+-]{0,99}"),
                "--exp-name names a folder: use up to 100 letters, digits, blanks and ._=+-");
        flink().check();
        ImageClassifier.stayOffline();
        String checkpointRoot = flags.spec().find(CHECKPOINT_DIR).orElse(checkpointsDirectory);
        Path folder = Optional.ofNullable(output)
                .or(() -> Optional.ofNullable(checkpointRoot).flatMap(Locations::local))
                .orElseThrow(() -> new BadInputException("Give --output."));
        HtmlPage.checkTarget("--output", folder.resolve(DeepReport.FILE));
        List<Sweep.Point> points = sweep.points();
        Net net = parts.net();
        ImageSet images = parts.images();
        // All runs are checked before the first starts.
        List<DeepRun> runs = new ArrayList<>();
        for (Sweep.Point point : points) {
            runs.add(prepare(point, net, images, folder));
        }
        List<Map<String, Object>> results = new ArrayList<>();
        for (DeepRun run : runs) {
            Checkpoints checkpoints = new Checkpoints(flags.spec());
            checkpoints.directory = checkpointRoot == null ? null : checkpointRoot + "/" + run.name() + "/checkpoints";
            results.add(run.complete(flink(), checkpoints, parts.jars, overwrite, terminal.err(), runs.size() > 1));
            DeepReport.write(folder);
        }
        results.stream()
                .max(Comparator.comparingDouble(result -> (Double) result.getOrDefault("test_accuracy", -1.0)))
                .orElseThrow()
                .forEach(report::put);
        if (results.size() > 1) {
            report.put("runs", results);
        }
        report.put("seconds", (System.nanoTime() - start) / 1e9).print(terminal.out());
        return results.stream().allMatch(result -> result.containsKey("failure")) ? Failures.BAD_INPUT : 0;
    }

    private DeepRun prepare(Sweep.Point point, Net net, ImageSet images, Path folder) throws IOException {
        int workers = point.method() == Method.SGD ? 1 : flink().workers();
        int each = threads != null
                ? threads
                : flink().isEmbedded() ? Math.max(1, Runtime.getRuntime().availableProcessors() / workers) : 1;
        Require.between("--threads", each, 1, 1024);
        Require.that(
                epochs != null || minutes == 0 || point.method() != Method.LARS,
                "lars lowers its rate over --epochs, so give that beside --minutes.");
        ImageClassifier objective = ImageClassifier.of(net, images, each);
        DeepTraining training = DeepTraining.of(point.method(), objective, workers)
                .withSeed(seed)
                .with(Setting.MINUTES, minutes)
                .with(Setting.TEST_EVERY, testEvery);
        training = epochs == null && minutes == 0
                ? training
                : training.with(Setting.EPOCHS, epochs == null ? 1_000_000 : epochs);
        for (Map.Entry<Setting, Double> setting : point.settings().entrySet()) {
            training = training.with(setting.getKey(), setting.getValue());
        }
        training = parts.withLocalOptimizer(freePace ? training.atFreePace() : training);
        Map<String, String> options = new TreeMap<>();
        options.put("--dist-optimizer", Sweep.nameOf(point.method()));
        options.put("--workers", String.valueOf(workers));
        options.put("--seed", String.valueOf(seed));
        options.put("--free-pace", String.valueOf(freePace));
        for (Setting setting : Setting.values()) {
            options.put(Sweep.flagOf(setting), String.valueOf(training.get(setting)));
        }
        parts.addTo(options, images);
        Path own = folder.resolve((experiment == null ? "" : experiment + "-") + point.name());
        Require.that(
                overwrite || flags.spec().is(RESUME) || !Model.exists(own),
                own + " already holds a run. Pass --overwrite to replace it, or another --exp-name.");
        return new DeepRun(own, objective, training.plan(), workers, options);
    }

    private FlinkTarget flink() {
        return new FlinkTarget(flags.spec());
    }
}
