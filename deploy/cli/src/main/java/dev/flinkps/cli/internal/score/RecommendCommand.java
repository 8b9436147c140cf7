package dev.flinkps.cli.internal.score;

import static java.util.Objects.requireNonNull;

import dev.flinkps.cli.internal.input.DataOptions;
import dev.flinkps.cli.internal.terminal.Require;
import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.ml.data.Ratings;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.Predictor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "recommend",
        description =
                "Print the best items for users, from an mf model: user, item and expected rating, separated by tabs. Items that a user has rated are left out.")
final class RecommendCommand implements Callable<Integer> {
    @Mixin
    private ServedModel model = new ServedModel();

    @Option(
            names = "--user",
            required = true,
            paramLabel = "ID",
            description = "May be repeated. An unknown user gets the items that are best for all.")
    private List<String> users = new ArrayList<>();

    @Option(names = "--top", paramLabel = "K", description = "Items for each user (default: ${DEFAULT-VALUE}).")
    private int top = 10;

    @Option(
            names = "--data",
            paramLabel = "PATH",
            description =
                    "Ratings that name the items, and say who has rated which (default: those that the model was trained on).")
    private @Nullable String ratings;

    @Mixin
    private Terminal terminal = new Terminal();

    @Override
    public Integer call() throws IOException {
        Require.between("--top", top, 1, 1_000_000);
        ServedModel.Loaded loaded = model.load(terminal.err());
        Predictor predictor = Predictor.of(loaded.properties());
        Require.that(predictor.kind() == ModelKind.MF, "Only a model from train --model mf recommends.");
        DataOptions data = new DataOptions();
        data.path = ratings == null ? loaded.properties().getOrDefault("--data", "") : ratings;
        data.onBadLine = loaded.properties().getOrDefault("--on-bad-line", "").equals("skip")
                ? DataOptions.OnBadLine.SKIP
                : DataOptions.OnBadLine.FAIL;
        Map<Long, Set<Long>> rated = new HashMap<>();
        RecordFormat format = data.format.formatFor(data.path, loaded.properties());
        users.forEach(user -> rated.put(Ratings.keyOf(Ratings.nameIn(format, user)), new HashSet<>()));
        Map<Long, String> items = new HashMap<>();
        data.open(data.path, format).forEach(rating -> {
            items.computeIfAbsent(rating.key(1), key -> Ratings.itemOf(rating));
            Optional.ofNullable(rated.get(rating.key(0))).ifPresent(own -> own.add(rating.key(1)));
        });
        for (String user : users) {
            String name = Ratings.nameIn(format, user);
            Set<Long> own = requireNonNull(rated.get(Ratings.keyOf(name)));
            if (own.isEmpty()) {
                terminal.err().println("User " + Terminal.printable(user) + " has no ratings in " + data.path + ".");
            }
            List<String> candidates = items.entrySet().stream()
                    .filter(item -> !own.contains(item.getKey()))
                    .map(Map.Entry::getValue)
                    .toList();
            predictor
                    .recommend(name, candidates, top, loaded.values())
                    .forEach(best -> terminal.out()
                            .println(Terminal.printable(user) + "\t" + Terminal.printable(best.item()) + "\t"
                                    + best.rating()));
        }
        return 0;
    }
}
