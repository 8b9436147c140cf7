package dev.flinkps.cli;

import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.stream.Stream;

/** A small log that every kind of model can learn from. Users like the items of their own parity. */
public final class Shop {
    public static final int ROWS = 320;

    private Shop() {}

    public static Path log(Path folder, ModelKind kind) throws IOException {
        Random random = new Random(1);
        Stream<String> rows = Stream.generate(() -> {
            int user = random.nextInt(8);
            int item = random.nextInt(12);
            int liked = (user + item + 1) % 2;
            return "u" + user + "," + (100 + item) + ","
                    + (kind.isBinary() || kind == ModelKind.TWO_TOWER ? liked : liked + item % 2) + ",t" + item % 2
                    + "|s" + item % 3 + "," + (item * 7 + 0.5);
        });
        return Files.write(
                folder.resolve(kind.id() + ".csv"),
                Stream.concat(
                                Stream.of("user,item," + (kind == ModelKind.MF ? "rating" : "label") + ",tags,price"),
                                rows.limit(ROWS))
                        .toList());
    }

    public static String options(ModelKind kind) {
        return (kind == ModelKind.MF ? "" : " --multi tags")
                + (kind.hasRank() ? " --rank 4" : "")
                + (kind.hasNet() ? " --hidden 8,4" : "");
    }
}
