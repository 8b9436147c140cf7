package dev.flinkps.deep.data;

import dev.flinkps.data.BadInputException;
import dev.flinkps.ml.internal.given.Require;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The built-in data sets. Their folders must be on a file system that every worker has mounted. Damage is reported with the file's name. */
public final class ImageSets {
    private ImageSets() {}

    /**
     * The official binary files, plain or gzip: any number of {@code data_batch_N.bin}, and {@code test_batch.bin}. Training images
     * get a random flip and a random crop to 28 pixels, and test images the central crop.
     */
    public static ImageSet cifar10(Path folder) throws IOException {
        return Cifar10.in(folder);
    }

    /** The four IDX files of MNIST or Fashion-MNIST, plain or gzip, without augmentation. */
    public static ImageSet mnist(Path folder) throws IOException {
        return Mnist.in(folder);
    }

    /**
     * JPEG, PNG, BMP or GIF files in {@code train/CLASS} and {@code val/CLASS}, as for ImageNet, whose side is 224. Training images
     * get a random resized crop and flip, and test images a central crop. The rate falls to a tenth every 30 epochs.
     */
    public static ImageSet classFolders(Path folder, int side) throws IOException {
        return ClassFolders.in(folder, side);
    }

    /** What a folder holds, by name, without hidden files. */
    static List<Path> list(Path folder) throws IOException {
        Require.that(Files.isDirectory(folder), folder + ": no such folder.");
        try (Stream<Path> files = Files.list(folder.toAbsolutePath())) {
            return files.filter(file -> !file.getFileName().toString().matches("\\..*|__MACOSX"))
                    .sorted()
                    .toList();
        }
    }

    /** The files with such names, in the folder or else one or two levels down, where archives put them. A plain file hides its gzip twin. */
    static List<Path> find(Path folder, String name, String example) throws IOException {
        List<Path> level = list(folder);
        for (int depth = 0; depth < 3; depth++) {
            List<Path> found = level.stream()
                    .filter(file -> file.getFileName().toString().matches("(?i)" + name + "(\\.gz)?")
                            && Files.isRegularFile(file))
                    .toList();
            if (!found.isEmpty()) {
                if (found.stream().map(Path::getParent).distinct().count() > 1) {
                    throw new BadInputException(folder + " holds several data sets. Name one of "
                            + found.stream().map(Path::getParent).distinct().toList() + ".");
                }
                return found.stream()
                        .filter(file -> !file.toString().endsWith(".gz")
                                || !found.contains(Path.of(file.toString().replaceFirst("\\.gz$", ""))))
                        .toList();
            }
            List<Path> below = new ArrayList<>();
            for (Path child : level) {
                below.addAll(Files.isDirectory(child) ? list(child) : List.of());
            }
            level = below;
        }
        throw new BadInputException(folder + " has no file such as " + example + ", plain or gzip.");
    }
}
