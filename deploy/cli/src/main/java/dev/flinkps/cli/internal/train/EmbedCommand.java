package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.flink.FlinkCommand;
import dev.flinkps.flink.Models;
import dev.flinkps.ml.data.NodePairs;
import dev.flinkps.ml.graph.DeepWalk;
import dev.flinkps.ml.graph.NodeClassifier;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.model.Model;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "embed",
        description = "Learn DeepWalk embeddings of a graph's nodes, and save them as table \"embeddings\" of a model.")
final class EmbedCommand extends FlinkCommand {
    @Option(
            names = "--edges",
            required = true,
            paramLabel = "PATH",
            description =
                    "Two node names a line, separated by blanks, a tab, a comma or a semicolon. Edges are undirected and unweighted.")
    private String edgesPath = "";

    @Option(
            names = "--labels",
            paramLabel = "PATH",
            description = "A node and its class a line. Reports the accuracy of a classifier trained on half of them.")
    private @Nullable String labelsPath;

    @Option(names = "--output", required = true, paramLabel = "DIR", description = "Where to save the model.")
    private String output = "";

    @Option(names = "--overwrite", description = "Replace a model that is already in --output.")
    private boolean overwrite;

    @Option(names = "--dimensions", paramLabel = "N", description = "Of an embedding (default: ${DEFAULT-VALUE}).")
    private int dimensions = 64;

    @Option(names = "--walks", paramLabel = "N", description = "From each node (default: ${DEFAULT-VALUE}).")
    private int walks = 10;

    @Option(names = "--walk-length", paramLabel = "N", description = "Nodes in a walk (default: ${DEFAULT-VALUE}).")
    private int walkLength = 40;

    @Option(
            names = "--window",
            paramLabel = "N",
            description = "The most hops between related nodes (default: ${DEFAULT-VALUE}).")
    private int window = 10;

    @Option(
            names = "--seed",
            paramLabel = "N",
            description =
                    "Seeds the walks, the initial values and the split of the labels (default: ${DEFAULT-VALUE}).")
    private long seed;

    @Override
    public Integer call() throws Exception {
        long start = System.nanoTime();
        flink().check();
        Require.between("--dimensions", dimensions, 1, 512);
        Require.between("--walks", walks, 1, 10_000);
        Require.between("--walk-length", walkLength, 2, 200);
        Require.between("--window", window, 1, 200);
        Places.requireWritable("--output", output);
        Require.that(
                overwrite || !Models.exists(output),
                output + " already holds a model. Pass --overwrite to replace it.");
        NodePairs edges = NodePairs.at(edgesPath);
        NodeClassifier classifier = labelsPath == null ? null : new NodeClassifier(NodePairs.at(labelsPath));
        long count = check(edges, classifier);
        terminal.err().printf(Locale.ROOT, "Walking a graph of %,d edges.%n", count);
        flink().run(
                        DeepWalk.of(edges, dimensions)
                                .withWalksPerNode(walks)
                                .withWalkLength(walkLength)
                                .withWindow(window)
                                .withSeed(seed)
                                .plan(),
                        "flink-ps embed",
                        server -> server.saveTo(output).overwrite(overwrite));
        Model model = Models.open(output);
        report.put("edges", count)
                .put("rows", model.rows(DeepWalk.EMBEDDINGS))
                .put("model_sha256", model.sha256())
                .put("loss", model.progress().metrics().mean(DeepWalk.LOSS));
        if (classifier != null) {
            report.put("test_accuracy", classifier.accuracy(model, seed));
        }
        report.put("seconds", (System.nanoTime() - start) / 1e9).print(terminal.out());
        return 0;
    }

    /** Finds what is wrong with the input before Flink starts, and counts the edges. */
    private long check(NodePairs edges, @Nullable NodeClassifier classifier) throws IOException {
        LongAdder count = new LongAdder();
        AtomicBoolean labelled = new AtomicBoolean(classifier == null);
        edges.forEachEdge(
                (from, to) -> {
                    count.increment();
                    if (classifier != null && !labelled.get()) {
                        labelled.set(
                                classifier.hasLabel(NodePairs.keyOf(from)) || classifier.hasLabel(NodePairs.keyOf(to)));
                    }
                },
                warning -> terminal.err().println("Warning: " + warning));
        Require.that(count.sum() > 0, edgesPath + " holds no edges.");
        Require.that(labelled.get(), "No node of " + labelsPath + " is in " + edgesPath + ".");
        return count.sum();
    }
}
