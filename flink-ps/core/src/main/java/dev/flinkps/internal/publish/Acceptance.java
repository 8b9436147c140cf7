package dev.flinkps.internal.publish;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.SealedJson;
import java.io.IOException;
import java.util.List;

/** An operator's word that the change for which the label gate holds a directory's versions back is real. The job finds it in a file. */
public final class Acceptance {
    private static final String FILE = Rollbacks.FOLDER + "/accepted.json";
    private static final String FORMAT = "flink-ps-acceptance";
    private static final int VERSION = 1;

    /** The content of the file. */
    record Accepted(String format, int version, long number) {}

    private Acceptance() {}

    /** The version that was last accepted, or 0. A file that cannot be understood accepts nothing. */
    public static long in(Folder folder) throws IOException {
        return folder.exists(FILE) ? SealedJson.numberIn(folder, FILE, VERSION, "number") : 0;
    }

    /**
     * Gives readers the rows of the job's newest version under a new number, ends any hold, and tells the job.
     *
     * @param fresh the life of the new version's chunks
     * @param millis the time now
     */
    public static Commit ofNewest(Folder folder, long fresh, long millis) throws IOException {
        VersionDirectory directory = new VersionDirectory(folder);
        Commit newest = directory.commitOfJob(VersionDirectory.highestOf(directory.numbersOfJobs()));
        requireHeldForLabels(newest, folder.location());
        Rollback rollback = new Rollback(folder);
        Commit copy = rollback.to(newest.number(), fresh, millis);
        rollback.release();
        folder.replace(
                FILE, SealedJson.JSON.writeValueAsBytes(SealedJson.of(new Accepted(FORMAT, VERSION, newest.number()))));
        return copy;
    }

    private static void requireHeldForLabels(Commit newest, String location) {
        String name = "Version " + newest.number() + ", the newest in " + location + ",";
        List<Objection> objections = newest.ruling().objections();
        for (Objection objection : objections) {
            if (objection.cause() != Objection.Cause.LABELS && objection.cause() != Objection.Cause.ROLLBACK) {
                throw new BadInputException(name + " breaks a rule that the job was given: " + objection.reason()
                        + ". Start the job again with other limits, or with fresher data for its gate.");
            }
        }
        if (objections.stream().noneMatch(objection -> objection.cause() == Objection.Cause.LABELS)) {
            throw new BadInputException(name + " was not held back for its labels, so there is no change to accept.");
        }
    }
}
