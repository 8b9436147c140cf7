package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.flinkps.cli.Run;
import dev.flinkps.flink.LiveModel;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An item's kind is its last digit, and each user keeps to one kind. */
class HistoriesIT {
    @TempDir
    Path folder;

    private final Random random = new Random(1);

    private String itemOf(int kind) {
        return String.valueOf(10 * (1 + random.nextInt(10)) + kind);
    }

    /** With {@code clicks}, half of the items are of another kind, and are not clicked. */
    private Path log(boolean clicks) throws IOException {
        List<String> rows = new ArrayList<>(List.of("user,item,seen,label"));
        for (int row = 0; row < 10_000; row++) {
            int user = random.nextInt(500);
            boolean liked = !clicks || random.nextBoolean();
            String seen = random.ints(1 + random.nextInt(4))
                    .mapToObj(unused -> itemOf(user % 10))
                    .collect(Collectors.joining("|"));
            rows.add("u%d,%s,%s,%d"
                    .formatted(user, itemOf((user + (liked ? 0 : 1 + random.nextInt(9))) % 10), seen, liked ? 1 : 0));
        }
        return Files.write(folder.resolve("log.csv"), rows);
    }

    @Test
    void aNewUserWithThreeClicksGetsOtherItemsOfTheirKind() throws Exception {
        Run.jsonOf("train --model two-tower --sequence seen:item --data %s --output %s/model"
                .formatted(log(false), folder));

        Run printed = Run.of("recommend --top 7 --history 13|53|83 --model-dir", folder.resolve("model"));
        List<String> items =
                printed.out().lines().map(line -> line.split("\t", -1)[1]).toList();

        assertThat(items).as(printed.err()).containsExactlyInAnyOrder("23", "33", "43", "63", "73", "93", "103");
        try (Served served = Served.of(LiveModel.at(folder.resolve("model").toString()))) {
            assertThat(served.post("recommend", "{\"top\": 7, \"instances\": [{\"seen\": [13, 53, 83]}]}")
                            .json()
                            .findValuesAsText("item"))
                    .isEqualTo(items);
        }
    }

    @Test
    void aWarmStartAddsAHistoryThatIsANewColumn() throws IOException {
        Path log = log(true);
        Path without = Files.write(
                folder.resolve("without.csv"),
                Files.readAllLines(log).stream()
                        .map(line -> line.replaceFirst("[^,]*,([^,]*),[^,]*", "$1"))
                        .toList());
        Path with = Files.write(
                folder.resolve("with.csv"),
                Files.readAllLines(log).stream()
                        .map(line -> line.replaceFirst("[^,]*,", ""))
                        .toList());
        String train = "train --epochs 3 --data %s --test %<s --output %s/";

        JsonNode before = Run.jsonOf(train.formatted(without, folder) + "before --model dcn --hidden 8");
        JsonNode after = Run.jsonOf(
                train.formatted(with, folder) + "after --sequence seen:item --warm-start " + folder + "/before");

        assertThat(before.get("test_auc").asDouble()).isLessThan(0.6);
        assertThat(after.get("test_auc").asDouble()).isGreaterThan(0.95);
    }
}
