package dev.flinkps.flink;

import dev.flinkps.flink.internal.FlinkFolder;
import dev.flinkps.internal.model.Manifest;
import dev.flinkps.model.Model;
import java.io.IOException;

/** Opens saved models on any of Flink's file systems. A location without a scheme is a local path. */
public final class Models {
    private Models() {}

    public static boolean exists(String location) throws IOException {
        return FlinkFolder.of(location).exists(Manifest.FILE);
    }

    public static Model open(String location) throws IOException {
        return Model.open(FlinkFolder.of(location));
    }
}
