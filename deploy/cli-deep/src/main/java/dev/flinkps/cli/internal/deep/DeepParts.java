package dev.flinkps.cli.internal.deep;

import dev.flinkps.cli.internal.files.UserJars;
import dev.flinkps.deep.data.ImageSet;
import dev.flinkps.deep.data.ImageSets;
import dev.flinkps.deep.net.Net;
import dev.flinkps.deep.net.Nets;
import dev.flinkps.deep.optimize.DeepTraining;
import dev.flinkps.deep.optimize.LocalOptimizer;
import dev.flinkps.deep.optimize.Setting;
import dev.flinkps.ml.internal.given.Require;
import dev.flinkps.ml.internal.given.UserClasses;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name the net, the images and the local optimizer: ours, or the user's classes. */
final class DeepParts {
    @Option(
            names = "--dataset",
            required = true,
            paramLabel = "NAME",
            description =
                    "cifar10, mnist (also for Fashion-MNIST), imagenet (any class folders), or your ImageSet's class.")
    private String dataset = "";

    @Option(
            names = "--datadir",
            paramLabel = "DIR",
            description = "Its folder. Your class gets this text, if its constructor takes a String.")
    private String datadir = "";

    @Option(
            names = {"--image-size", "--image_size"},
            paramLabel = "N",
            description = "The side of the crops from class folders (default: ${DEFAULT-VALUE}).")
    private int imageSize = 224;

    @Option(
            names = "--model",
            paramLabel = "NAME",
            description = "cnn7 (the default), resnet20, vgg16, resnet50, or your Net's class.")
    private String model = "cnn7";

    @Option(
            names = {"--local-optimizer", "--local_optimizer"},
            paramLabel = "NAME",
            description =
                    "nesterov, momentum, or your LocalOptimizer's class (default: momentum for dataparallel, and otherwise nesterov).")
    private @Nullable String localOptimizer;

    @Option(
            names = "--jar",
            paramLabel = "FILE",
            description = "A jar with your classes, sent along with the job. May be repeated.")
    List<Path> jars = new ArrayList<>();

    private static String bare(String name) {
        return name.replaceAll("[-_]", "").toLowerCase(Locale.ROOT);
    }

    private <T> T own(String option, String name, Class<T> type, String choices, String... argument)
            throws IOException {
        Require.that(
                name.contains(".") || !jars.isEmpty(),
                option + " is " + choices + ", or a class in --jar, not \"" + name + "\".");
        UserJars.load(jars);
        return UserClasses.create(option, name, type, argument);
    }

    private Path folder() {
        Require.that(!datadir.isEmpty(), "--dataset " + dataset + " needs --datadir.");
        return Path.of(datadir);
    }

    ImageSet images() throws IOException {
        return switch (bare(dataset)) {
            case "cifar10", "cifar" -> ImageSets.cifar10(folder());
            case "mnist", "fashionmnist" -> ImageSets.mnist(folder());
            case "imagenet", "imagefolder", "folders" -> ImageSets.classFolders(folder(), imageSize);
            default -> own("--dataset", dataset, ImageSet.class, "cifar10, mnist, imagenet", datadir);
        };
    }

    Net net() throws IOException {
        Optional<Nets> known = Arrays.stream(Nets.values())
                .filter(net -> net.name().equalsIgnoreCase(bare(model)))
                .findAny();
        return known.isPresent() ? known.get() : own("--model", model, Net.class, "cnn7, resnet20, vgg16, resnet50");
    }

    DeepTraining withLocalOptimizer(DeepTraining training) throws IOException {
        double momentum = training.get(Setting.MOM);
        double decay = training.get(Setting.WEIGHT_DECAY);
        return localOptimizer == null
                ? training
                : training.withLocalOptimizer(
                        switch (bare(localOptimizer)) {
                            case "nesterov" -> LocalOptimizer.nesterov(momentum, decay);
                            case "momentum" -> LocalOptimizer.momentum(momentum, decay);
                            default ->
                                own("--local-optimizer", localOptimizer, LocalOptimizer.class, "nesterov, momentum");
                        });
    }

    /** Tells data sets of one size apart, by the first test image. */
    private static String fingerprint(ImageSet images) throws IOException {
        try (ImageSet.Reader reader = images.open()) {
            float[] pixels = new float[images.channels() * images.side() * images.side()];
            reader.read(false, 0, new SplittableRandom(0), pixels);
            return Integer.toHexString(Arrays.hashCode(pixels));
        }
    }

    void addTo(Map<String, String> options, ImageSet images) throws IOException {
        options.put(
                "--dataset",
                dataset + " with " + images.size(true) + " and " + images.size(false) + " images of " + images.side()
                        + " pixels, checksum " + fingerprint(images));
        options.put("--model", model);
        options.put("--local-optimizer", localOptimizer == null ? "not given" : localOptimizer);
    }
}
