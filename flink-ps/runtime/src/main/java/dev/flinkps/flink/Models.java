package dev.flinkps.flink;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.feedback.CheckpointedProperties;
import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.model.Manifest;
import dev.flinkps.internal.publish.DirectoryFollower;
import dev.flinkps.internal.publish.VersionDirectory;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Opens saved models on any of Flink's file systems. A location without a scheme is a local path. */
public final class Models {
    private Models() {}

    public static boolean exists(String location) throws IOException {
        return FlinkFolder.of(location).exists(Manifest.FILE);
    }

    /** The numbers of the versions that were published to a directory, rising. */
    public static List<Long> versions(String location) throws IOException {
        return new VersionDirectory(FlinkFolder.of(location)).numbers();
    }

    /** Those of its {@link #versions} that a gate held back. */
    public static List<Long> heldBackVersions(String location) throws IOException {
        VersionDirectory directory = new VersionDirectory(FlinkFolder.of(location));
        List<Long> held = new ArrayList<>();
        for (long number : directory.numbers()) {
            if (directory.commit(number).heldBack()) {
                held.add(number);
            }
        }
        return held;
    }

    /** Loads the newest published version that no gate held back. */
    public static ModelVersion openVersion(String location) throws IOException {
        return openVersion(
                location,
                DirectoryFollower.newestServed(new VersionDirectory(FlinkFolder.of(location)), 0)
                        .orElseThrow(() -> new BadInputException(location + " has no version that passed its gate.")));
    }

    /** Loads one published version, even one that a gate held back. */
    public static ModelVersion openVersion(String location, long number) throws IOException {
        return DirectoryFollower.load(FlinkFolder.of(location), number);
    }

    /**
     * The {@link ParameterServer#property properties} of the loop with this name, as a checkpoint or savepoint has them. They
     * tell a job that is to be restored what its run had settled. Empty for a checkpoint of release 0.1, and for one that was
     * taken after the loop had ended.
     */
    public static Optional<Map<String, String>> checkpointProperties(String checkpoint, String loop)
            throws IOException {
        return CheckpointedProperties.read(checkpoint, loop);
    }

    public static Model open(String location) throws IOException {
        return Access.open(FlinkFolder.of(location));
    }
}
