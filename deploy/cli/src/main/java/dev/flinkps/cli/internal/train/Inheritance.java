package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.terminal.Conventions;
import dev.flinkps.ml.learn.ModelKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine;

/** Fills the learning options that the user has not given from the properties of an earlier run. */
final class Inheritance {
    /** What was chosen to suit an option, and so goes when that option changes. */
    private static final Map<String, List<String>> CHOSEN_FOR = Map.of(
            "--optimizer",
            List.of("--lr", "--factor-lr", "--damping", "--update-function"),
            "--update-function",
            List.of("--lr", "--factor-lr", "--damping", "--optimizer"),
            "--strategy",
            List.of(
                    "--lr",
                    "--factor-lr",
                    "--damping",
                    "--epochs",
                    "--shuffle",
                    "--no-shuffle",
                    "--batch-size",
                    "--first-batch-size",
                    "--consistency"),
            "--batch-size",
            List.of("--first-batch-size", "--factor-step"),
            "--damping",
            List.of("--factor-lr"),
            "--shuffle",
            List.of("--no-shuffle"),
            "--no-shuffle",
            List.of("--shuffle"),
            "--no-scale",
            List.of("--scale"));

    /** These belong to the data of one run. */
    private static final Set<String> OF_ONE_RUN = Set.of("--validation", "--patience", "--hold-out", "--negative-rate");

    private static final Set<String> FOR_FILES = Set.of("--epochs", "--shuffle", "--no-shuffle", "--strategy");

    private final CommandLine.ParseResult given;
    private final Map<String, String> earlier;

    private Inheritance(CommandLine.ParseResult given, Map<String, String> properties) {
        this.given = given;
        earlier = new TreeMap<>(properties);
        if (!earlier.getOrDefault("--epochs", "1").equals("1") && !earlier.containsKey("--shuffle")) {
            earlier.put("--no-shuffle", "true");
        }
    }

    /** A restored run goes on with all that it had settled. */
    static void fromCheckpoint(
            Map<String, String> properties, CommandLine.ParseResult given, LearningOptions learning) {
        new Inheritance(given, properties).applyTo(learning);
    }

    static void fromModel(
            Map<String, String> properties, CommandLine.ParseResult given, boolean stream, LearningOptions learning) {
        Inheritance inheritance = new Inheritance(given, properties);
        Map<String, String> earlier = inheritance.earlier;
        // With patience, the epochs were only a limit.
        if (earlier.containsKey("--patience")) {
            earlier.remove("--epochs");
        }
        if (stream && !earlier.getOrDefault("--strategy", "ps").equals("ps")) {
            earlier.remove("--lr");
        }
        earlier.keySet().removeAll(OF_ONE_RUN);
        earlier.keySet().removeAll(stream ? FOR_FILES : Set.of());
        inheritance.applyTo(learning);
    }

    private boolean changes(String option) {
        return given.hasMatchedOption(option)
                && Stream.concat(given.matchedOption(option).stringValues().stream(), Stream.of("true"))
                        .findFirst()
                        .filter(value -> !value.equalsIgnoreCase(earlier.get(option)))
                        .isPresent();
    }

    private void applyTo(LearningOptions learning) {
        // Another model is refused, and with a clearer message if none of its options are in the way.
        if (changes("--model")) {
            return;
        }
        List<String> outdated = new ArrayList<>();
        CHOSEN_FOR.forEach((option, chosen) -> outdated.addAll(changes(option) ? chosen : List.of()));
        // Whoever gives a rate for a model with embeddings means theirs too, as in a new run.
        if (changes("--lr")
                && ModelKind.named(earlier.getOrDefault("--model", ""))
                        .filter(ModelKind::hasEmbeddings)
                        .isPresent()) {
            outdated.add("--factor-lr");
        }
        CommandLine parser = Conventions.applyTo(new CommandLine(learning));
        parser.parseArgs(earlier.entrySet().stream()
                .filter(option -> parser.getCommandSpec().optionsMap().containsKey(option.getKey()))
                .filter(option -> !given.hasMatchedOption(option.getKey()) && !outdated.contains(option.getKey()))
                .map(option -> option.getKey() + "=" + option.getValue())
                .toArray(String[]::new));
    }
}
