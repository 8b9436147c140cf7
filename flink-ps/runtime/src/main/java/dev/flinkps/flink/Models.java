package dev.flinkps.flink;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.internal.feedback.CheckpointedProperties;
import dev.flinkps.flink.internal.files.FlinkFolder;
import dev.flinkps.flink.internal.publish.KafkaDestination;
import dev.flinkps.flink.internal.save.HeldClaim;
import dev.flinkps.internal.access.Access;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.model.Manifest;
import dev.flinkps.internal.publish.Acceptance;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.DirectoryFollower;
import dev.flinkps.internal.publish.Rollback;
import dev.flinkps.internal.publish.Rollbacks;
import dev.flinkps.internal.publish.VersionDirectory;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.VersionInfo;
import java.io.IOException;
import java.security.SecureRandom;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;

/** Opens saved models and published versions on any of Flink's file systems. A location without a scheme is a local path. */
public final class Models {
    private Models() {}

    public static boolean exists(String location) throws IOException {
        return FlinkFolder.of(location).exists(Manifest.FILE);
    }

    /** The numbers of the versions that were published to a directory, rising. */
    public static List<Long> versions(String location) throws IOException {
        return new VersionDirectory(FlinkFolder.of(location)).numbers();
    }

    /** Its {@link #versions}, each with its figures and the reasons for which it was held back. No rows are read. */
    public static List<VersionInfo> history(String location) throws IOException {
        return new VersionDirectory(FlinkFolder.of(location))
                .history().stream().map(Access::infoOf).toList();
    }

    /** The number of the version that a directory's readers take now, if there is one. */
    public static OptionalLong servedVersion(String location) throws IOException {
        return DirectoryFollower.newestServed(new VersionDirectory(FlinkFolder.of(location)), 0);
    }

    /** The properties of one published version, without loading its rows. */
    public static Map<String, String> versionProperties(String location, long number) throws IOException {
        return Collections.unmodifiableMap(
                new VersionDirectory(FlinkFolder.of(location)).commit(number).properties());
    }

    /** What is known of the newest version in a topic, even one that was held back. The topic must exist. */
    public static Optional<VersionInfo> newestVersion(KafkaTopic topic) {
        return new KafkaDestination(topic.address()).newest().map(Access::infoOf);
    }

    /** The properties of the newest version in a topic, even one that was held back. Empty if it has none. The topic must exist. */
    public static Map<String, String> newestProperties(KafkaTopic topic) {
        return new KafkaDestination(topic.address())
                .newest()
                .map(Commit::properties)
                .orElse(Map.of());
    }

    /**
     * Makes a directory's readers serve a version again, even one that was held back, by publishing its rows under a new number. All that
     * a job publishes there afterwards is held back until {@link #release}. That job may be running.
     *
     * @return the new version
     * @throws BadInputException if the version is missing or damaged, or if the location is no directory of versions
     */
    public static VersionInfo rollBack(String location, long number) throws IOException, InterruptedException {
        Folder folder = versionsAt(location);
        if (exists(location)) {
            throw new BadInputException(
                    location
                            + " also holds a saved model, which readers take in place of any version. Move its manifest.json away first.");
        }
        try (HeldClaim held = claimRollbacks(folder)) {
            held.claim.requireHeld();
            return Access.infoOf(
                    new Rollback(folder).to(number, new SecureRandom().nextLong(), System.currentTimeMillis()));
        }
    }

    /** Whether a rollback keeps new versions from a directory's readers. */
    public static boolean isRolledBack(String location) throws IOException {
        return Rollbacks.in(FlinkFolder.of(location)).hold();
    }

    /**
     * Ends the hold of a {@link #rollBack}. Readers keep their version until the next one is published and passes the gate.
     *
     * @return whether there was a hold
     */
    public static boolean release(String location) throws IOException, InterruptedException {
        Folder folder = versionsAt(location);
        try (HeldClaim held = claimRollbacks(folder)) {
            held.claim.requireHeld();
            return new Rollback(folder).release();
        }
    }

    /**
     * Says that the change for which the {@linkplain dev.flinkps.publish.Publishing label gate} holds a directory's versions back is real.
     * Readers get the rows of the newest version under a new number, a rollback's hold ends, and the job takes the labels from now on as
     * the usual ones. That job may be running, or may be restored later.
     *
     * @return the new version
     * @throws BadInputException unless the label gate, and no other gate, has held the newest version back
     */
    public static VersionInfo acceptChange(String location) throws IOException, InterruptedException {
        Folder folder = versionsAt(location);
        try (HeldClaim held = claimRollbacks(folder)) {
            held.claim.requireHeld();
            return Access.infoOf(
                    Acceptance.ofNewest(folder, new SecureRandom().nextLong(), System.currentTimeMillis()));
        }
    }

    private static Folder versionsAt(String location) throws IOException {
        if (KafkaTopic.isNamedBy(location)) {
            throw new BadInputException(
                    location
                            + " is a topic, and only a directory of versions can be rolled back. Publish to a directory too, and let readers follow that.");
        }
        if (versions(location).isEmpty()) {
            throw new BadInputException(
                    location + (exists(location) ? " is a saved model, and" : "") + " holds no published versions.");
        }
        return FlinkFolder.of(location);
    }

    /** This claim is apart from that of the job which publishes. */
    private static HeldClaim claimRollbacks(Folder folder) throws IOException, InterruptedException {
        return new HeldClaim(folder, "rollback", "rollback " + UUID.randomUUID());
    }

    /** Loads the newest published version that neither a gate nor a rollback holds back. */
    public static ModelVersion openVersion(String location) throws IOException {
        return openVersion(
                location,
                servedVersion(location)
                        .orElseThrow(() -> new BadInputException(location + " has no version that passed its gate.")));
    }

    /** Loads one published version, even one that a gate held back. */
    public static ModelVersion openVersion(String location, long number) throws IOException {
        return Access.viewOf(DirectoryFollower.load(FlinkFolder.of(location), number));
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
