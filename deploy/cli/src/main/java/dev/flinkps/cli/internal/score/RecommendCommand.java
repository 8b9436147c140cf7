package dev.flinkps.cli.internal.score;

import static dev.flinkps.ml.settings.InputSettings.DATA;
import static dev.flinkps.ml.spec.ColumnSettings.MISSING;

import dev.flinkps.cli.internal.terminal.Terminal;
import dev.flinkps.cli.internal.terminal.TerminalCommand;
import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.data.Labels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.input.DataFiles;
import dev.flinkps.ml.internal.input.FormatChoice;
import dev.flinkps.ml.internal.retrieve.NamedItem;
import dev.flinkps.ml.internal.retrieve.TowerInputs;
import dev.flinkps.ml.internal.table.RowCells;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.ml.learn.Recommender;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.LookupTable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "recommend",
        description =
                "Print the best items for users, from an mf or two-tower model: user, item and score, separated by tabs. Items that a user has had are left out.")
final class RecommendCommand extends TerminalCommand {
    @Mixin
    private ServedModel model = new ServedModel();

    @Option(
            names = "--user",
            paramLabel = "ID",
            description = "May be repeated. An unknown user gets the items that are best for all.")
    private List<String> users = new ArrayList<>();

    @Option(
            names = "--history",
            paramLabel = "ITEMS",
            description =
                    "For a model with --sequence, a user who has had these items, oldest first, such as 7|42. May be repeated.")
    private List<String> histories = new ArrayList<>();

    @Option(names = "--all-users", description = "Every user in --data.")
    private boolean allUsers;

    @Option(
            names = "--similar-to",
            paramLabel = "ITEM",
            description = "Print this item, a similar one and their cosine instead. May be repeated.")
    private List<String> similarTo = new ArrayList<>();

    @Option(names = "--top", paramLabel = "K", description = "Items for each user (default: ${DEFAULT-VALUE}).")
    private int top = 10;

    @Option(
            names = "--min-ratings",
            paramLabel = "N",
            description = "Leave out the items that fewer rows of --data have, whose scores rest on little.")
    private int minRatings;

    @Option(
            names = "--data",
            paramLabel = "PATH",
            description =
                    "Ratings or interactions that say who has had which item (default: those that the model was trained on).")
    private @Nullable String interactions;

    @Option(
            names = "--items",
            paramLabel = "PATH",
            description =
                    "For two-tower, a table of the items to choose from, with the item's columns. They may be new.")
    private @Nullable String items;

    @Option(
            names = "--missing",
            paramLabel = "A,B,...",
            description = "Columns that --data and --items may lack, though training nearly always had them.")
    private String missing = "";

    @Override
    public Integer call() throws IOException {
        Require.between("--top", top, 1, 1_000_000);
        Require.between("--min-ratings", minRatings, 0, Integer.MAX_VALUE);
        Require.that(
                (users.isEmpty() ? 0 : 1)
                                + (allUsers ? 1 : 0)
                                + (similarTo.isEmpty() ? 0 : 1)
                                + (histories.isEmpty() ? 0 : 1)
                        == 1,
                "Give one of --user, --all-users and --similar-to, or --history.");
        ServedModel.Loaded loaded = model.load(terminal.err());
        Predictor predictor = Predictor.of(loaded.spec());
        Require.that(predictor.kind().recommends(), "Only a model from train --model mf or two-tower recommends.");
        Require.that(missing.isEmpty() || predictor.kind().retrieves(), "--missing is for two-tower.");
        Require.that(items == null || predictor.kind().retrieves(), "--items is for two-tower.");
        Optional<Features> features = loaded.features();
        RecordFormat trained = Features.addTo(RecordFormat.of(loaded.spec()).withLabels(Labels.OPTIONAL), features);
        List<Integer> ofHistories = trained.sharing().stream()
                .filter(shared -> shared.length() > 0
                        && shared.owner() == trained.itemFields().get(0))
                .map(RecordFormat.Sharing::field)
                .toList();
        Require.that(
                histories.isEmpty() || !ofHistories.isEmpty(),
                "--history needs a model with a --sequence of its items.");
        Require.that(
                (users.isEmpty() && !allUsers)
                        || ofHistories.isEmpty()
                        || !ofHistories.contains(trained.userFields().get(0)),
                "The model's users have no ids. Give their items with --history.");
        Set<Long> asked = new HashSet<>();
        Recommender recommender = new Recommender(predictor, loaded.values(), key -> allUsers || asked.contains(key));
        features.ifPresent(present -> recommender.expectLatestHistories(trained.derivedFields()));
        for (String user : users) {
            recommender.userKey(Interactions.named(trained, "user", user)).ifPresent(asked::add);
        }
        Optional<LookupTable> named = loaded.items();
        if (items != null) {
            offer(items, loaded, features, recommender);
        } else if (named.isPresent()) {
            TowerInputs sides = new TowerInputs("", loaded.spec(), loaded.values(), features);
            NamedItem.forEachIn(
                    named.get(), item -> recommender.addItem(item.addTo(sides.itemOf(item.name(), RowCells.NONE))));
        }
        Spec spec = FormatChoice.withMissing(loaded.spec(), missingColumns());
        // Offered items bring their own columns, so the interactions need only their ids.
        spec = items == null
                ? spec
                : Interactions.withoutNeedOf(
                        spec, format -> format.itemFields().stream().skip(1).toList());
        boolean needsFiles = interactions != null || allUsers || minRatings > 0 || (named.isEmpty() && items == null);
        Optional<Interactions> had =
                needsFiles ? Optional.of(Interactions.of(interactions, spec)) : Interactions.ofTraining(spec);
        if (had.isPresent()) {
            had.get().with(features).forEach(recommender::add);
        } else if (!users.isEmpty()) {
            terminal.warn(Interactions.UNKNOWN);
        }
        recommender.requireInteractions(minRatings);
        if (allUsers) {
            recommender.forAllUsers(top, this::print);
        }
        for (String user : users) {
            SparseExample example = Interactions.named(trained, "user", user);
            if (had.isPresent() && !recommender.hasUser(example)) {
                terminal.err()
                        .println("User " + Terminal.printable(user)
                                + (trained.isTable() ? " has no rows in " : " has no ratings in ")
                                + had.get().path() + ".");
            }
            print(user, recommender.forUser(example, top));
        }
        for (String history : histories) {
            SparseExample user = Interactions.withOnly(trained, ofHistories.get(0), history);
            if (IntStream.range(0, user.size()).noneMatch(i -> predictor.knows(user, i, loaded.values()))) {
                terminal.warn("The model knows no item of the history \"" + Terminal.printable(history)
                        + "\", which so gets the most popular ones.");
            }
            print(history, recommender.forUser(user, top));
        }
        List<List<Predictor.Recommendation>> similar = new ArrayList<>();
        for (String item : similarTo) {
            similar.add(recommender
                    .similarTo(Interactions.named(trained, "item", item), top)
                    .orElseThrow(() -> new BadInputException("The model knows nothing of the item \"" + item + "\".")));
        }
        for (int i = 0; i < similar.size(); i++) {
            print(similarTo.get(i), similar.get(i));
        }
        return 0;
    }

    private List<String> missingColumns() {
        return missing.isEmpty() ? List.of() : MISSING.parse(missing);
    }

    private void offer(String path, ServedModel.Loaded loaded, Optional<Features> features, Recommender recommender)
            throws IOException {
        DataFiles data = new DataFiles(Spec.EMPTY.with(DATA, path), terminal::warn);
        RecordFormat format = data.formatFor(Interactions.withoutNeedOf(
                FormatChoice.withMissing(loaded.spec(), missingColumns()), RecordFormat::userFields));
        Predictor predictor = Predictor.of(loaded.spec());
        List<Integer> fields = format.itemFields();
        Set<Integer> lacking = new LinkedHashSet<>(fields);
        LongAdder unknown = new LongAdder();
        data.open(Features.addTo(format, features)).forEach(item -> {
            int[] own = IntStream.range(0, item.size())
                    .filter(i -> fields.contains(item.field(i)))
                    .toArray();
            Require.that(
                    own.length > 0 && IntStream.of(own).anyMatch(i -> item.field(i) == fields.get(0)),
                    path + " has an item without a value in column \""
                            + format.fields().get(fields.get(0)).name() + "\".");
            IntStream.of(own).forEach(i -> lacking.remove(item.field(i)));
            unknown.add(IntStream.of(own).anyMatch(i -> predictor.knows(item, i, loaded.values())) ? 0 : 1);
            recommender.offer(item);
        });
        lacking.forEach(field -> terminal.warn(path + " lacks the model's column \""
                + format.fields().get(field).name() + "\"."));
        if (unknown.sum() > 0) {
            terminal.warn(
                    "Items in " + path + " of which the model knows nothing, and which so get the score 0: " + unknown);
        }
    }

    private void print(String asked, List<Predictor.Recommendation> best) {
        StringBuilder lines = new StringBuilder();
        best.forEach(one -> lines.append(Terminal.printable(asked) + "\t" + Terminal.printable(one.item()) + "\t"
                + one.rating() + System.lineSeparator()));
        terminal.out().print(lines);
        terminal.out().flush();
    }
}
