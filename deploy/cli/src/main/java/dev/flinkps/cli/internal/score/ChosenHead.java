package dev.flinkps.cli.internal.score;

import dev.flinkps.ml.learn.Predictor;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that picks one of a model's heads. */
final class ChosenHead {
    @Option(names = "--head", order = 1, paramLabel = "NAME", description = "Only this one of the model's heads.")
    private @Nullable String name;

    Predictor of(Predictor model) {
        return name == null ? model : model.head(name);
    }
}
