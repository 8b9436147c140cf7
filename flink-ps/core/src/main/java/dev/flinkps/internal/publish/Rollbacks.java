package dev.flinkps.internal.publish;

import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.SealedJson;
import java.io.IOException;
import java.util.List;
import java.util.OptionalLong;

/**
 * One look at the rollbacks of a {@link VersionDirectory}. They have a folder of their own, so a rollback and a running job never
 * write the same file, and need no lock between them.
 *
 * @param numbers those under which rollbacks have published, rising
 * @param heldAbove present until the rollbacks are released. Readers take no version of a job with a higher number
 */
public record Rollbacks(List<Long> numbers, OptionalLong heldAbove) {
    static final String FOLDER = "rollbacks";
    static final String HOLD = FOLDER + "/hold.json";

    private static final String FORMAT = "flink-ps-hold";
    private static final int VERSION = 1;

    /** The content of the hold's file. */
    record Hold(String format, int version, long above) {}

    public static Rollbacks in(Folder folder) throws IOException {
        List<String> files = folder.list(FOLDER);
        return new Rollbacks(
                VersionDirectory.numbersAmong(files), files.contains(HOLD) ? readHold(folder) : OptionalLong.empty());
    }

    /** A hold that cannot be understood holds everything. */
    private static OptionalLong readHold(Folder folder) throws IOException {
        try {
            return OptionalLong.of(SealedJson.numberIn(folder, HOLD, VERSION, "above"));
        } catch (IOException e) {
            if (folder.exists(HOLD)) {
                throw e;
            }
            return OptionalLong.empty();
        }
    }

    static void writeHold(Folder folder, long above) throws IOException {
        folder.replace(HOLD, SealedJson.JSON.writeValueAsBytes(SealedJson.of(new Hold(FORMAT, VERSION, above))));
    }

    static String nameOf(long number) {
        return FOLDER + "/" + number + ".json";
    }

    public boolean hold() {
        return heldAbove.isPresent();
    }

    /** Whether a hold stands that was put on this run's versions. A run that began later has not been rejected by anybody. */
    public static boolean reject(Folder folder, String run) throws IOException {
        OptionalLong above = in(folder).heldAbove();
        VersionDirectory directory = new VersionDirectory(folder);
        List<Long> before = directory.numbersOfJobs().stream()
                .filter(number -> number <= above.orElse(0))
                .toList();
        return !before.isEmpty()
                && directory
                        .commitOfJob(VersionDirectory.highestOf(before))
                        .run()
                        .equals(run);
    }

    /** 0 if there is none. */
    public long newest() {
        return VersionDirectory.highestOf(numbers);
    }

    /** Whether readers may take the version with this number, as far as rollbacks have a say. */
    boolean allow(long number) {
        return number <= heldAbove.orElse(Long.MAX_VALUE) || numbers.contains(number);
    }

    /** A job's version, held back if readers would not get it. So it also stays away from them after a release. */
    Commit applyTo(Commit commit) {
        if (!hold() && commit.number() > newest()) {
            return commit;
        }
        return commit.ruled(Ruling.against(
                Objection.Cause.ROLLBACK,
                hold()
                        ? "a rollback holds the directory until it is released"
                        : "it was cut before the rollback that is version " + newest()));
    }
}
