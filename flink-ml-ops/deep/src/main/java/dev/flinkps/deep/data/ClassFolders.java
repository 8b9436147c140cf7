package dev.flinkps.deep.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A folder of images for each class. The job carries only the counts, and each worker lists the files again. */
record ClassFolders(
        String trainingFolder,
        String testFolder,
        List<String> names,
        long trainingSize,
        long testSize,
        @Override int side)
        implements ImageSet {
    private static final int EPOCHS_PER_RATE = 30;

    private record Labelled(Path file, int label) {}

    static ClassFolders in(Path folder, int side) throws IOException {
        Require.that(
                side >= 8 && side <= 1024,
                "The side of the images must be from 8 to 1024 pixels, but is " + side + ".");
        Path training = child(folder, "train|training", "train");
        Path test = child(folder, "val|valid|validation|test", "val");
        List<String> names = ImageSets.list(training).stream()
                .filter(Files::isDirectory)
                .map(path -> path.getFileName().toString())
                .toList();
        Require.that(names.size() >= 2, training + " needs a folder for each of at least two classes.");
        return new ClassFolders(
                training.toString(),
                test.toString(),
                names,
                images(training, names).size(),
                images(test, names).size(),
                side);
    }

    /** ImageNet's own test folder has no classes, so val comes first. */
    private static Path child(Path folder, String name, String usual) throws IOException {
        return ImageSets.list(folder).stream()
                .filter(path -> path.getFileName().toString().matches("(?i)" + name))
                .max(Comparator.comparing(path -> path.toString().toLowerCase(Locale.ROOT)))
                .orElseThrow(() -> new BadInputException(folder + " has no folder " + usual + "."));
    }

    private static List<Labelled> images(Path folder, List<String> names) throws IOException {
        List<Labelled> images = new ArrayList<>();
        for (Path ofClass :
                ImageSets.list(folder).stream().filter(Files::isDirectory).toList()) {
            int label = names.indexOf(ofClass.getFileName().toString());
            Require.that(label >= 0, ofClass + " is a class that the training images do not have.");
            addImages(ofClass, label, images);
        }
        Require.that(
                !images.isEmpty(), folder + " has no JPEG, PNG, BMP or GIF images in folders named for their classes.");
        return images;
    }

    private static void addImages(Path folder, int label, List<Labelled> images) throws IOException {
        for (Path file : ImageSets.list(folder)) {
            String name = file.getFileName().toString();
            if (name.matches("(?i).*\\.(webp|heic|avif|ppm)")) {
                throw new BadInputException(file + " is in a format that cannot be read. Convert it to JPEG or PNG.");
            } else if (name.matches("(?i).*\\.(jpe?g|png|bmp|gif|tiff?)")) {
                images.add(new Labelled(file, label));
            } else if (Files.isDirectory(file, LinkOption.NOFOLLOW_LINKS)) {
                addImages(file, label, images);
            }
        }
    }

    @Override
    public int classes() {
        return names.size();
    }

    @Override
    public int channels() {
        return Picture.CHANNELS;
    }

    @Override
    public long size(boolean training) {
        return training ? trainingSize : testSize;
    }

    @Override
    public double rateFactor(long epoch) {
        return StrictMath.pow(0.1, (double) Math.floorDiv(epoch, EPOCHS_PER_RATE));
    }

    @Override
    public ImageSet.Reader open() throws IOException {
        List<Labelled> trainingImages = images(Path.of(trainingFolder), names);
        List<Labelled> testImages = images(Path.of(testFolder), names);
        Require.that(
                trainingImages.size() == trainingSize && testImages.size() == testSize,
                "Images were added to or removed from " + trainingFolder + " or " + testFolder
                        + " since the job was submitted.");
        return (training, index, random, pixels) -> {
            Labelled image = (training ? trainingImages : testImages).get((int) index);
            Picture picture = Picture.read(image.file);
            picture.sample(training ? picture.randomCrop(random) : picture.centralCrop(), side, pixels);
            return image.label;
        };
    }
}
