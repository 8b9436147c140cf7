package dev.flinkps.internal.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import dev.flinkps.data.BadInputException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * The sole right to write a model, or versions, to a folder.
 *
 * <p>Object stores have no lock, so each claimant writes a file of its own and then looks for those of others: of any two, at least
 * one sees the other. A claimant shows that it lives by changing its file, which needs no agreement between clocks.
 */
public final class Claim {
    public static final Duration RENEW_EVERY = Duration.ofSeconds(5);
    public static final Duration LOOK_EVERY = Duration.ofMillis(500);

    /** A claim that has not changed for so many looks is that of a dead run. */
    private static final int LOOKS_UNTIL_DEAD = 60;

    private static final int MOST_READS = 8;
    private static final int MAX_BYTES = 1 << 16;
    private static final String MACHINE = machine();

    /** Passes the time between two looks. */
    public interface Pause {
        void take() throws InterruptedException;
    }

    /** The content of a claim's file. */
    record Note(String job, String machine, long pid, boolean held, long renewals) {}

    private record Sight(String content, int look) {}

    private final Folder folder;
    private final String prefix;
    private final String name;
    private final String job;
    private final boolean madeFolder;
    private long renewals;

    private Claim(Folder folder, String kind, String job) throws IOException {
        this.folder = folder;
        this.job = job;
        prefix = ".claim-" + kind + "-";
        name = prefix + UUID.randomUUID();
        madeFolder = !folder.exists("");
    }

    /**
     * Waits until all other claims have turned out to be dead.
     *
     * @param job its earlier claims are void, since a job runs one attempt at a time
     * @throws BadInputException if another job lives and has the folder
     */
    public static Claim take(Folder folder, String kind, String job, Pause pause)
            throws IOException, InterruptedException {
        Claim claim = new Claim(folder, kind, job);
        try {
            Map<String, Sight> sights = new HashMap<>();
            claim.write(false);
            for (int look = 0; claim.isContested(sights, look); look++) {
                pause.take();
                claim.write(false);
            }
            claim.write(true);
            return claim;
        } catch (BadInputException | InterruptedException e) {
            claim.release();
            throw e;
        }
    }

    private boolean isContested(Map<String, Sight> sights, int look) throws IOException {
        boolean contested = false;
        for (String rival : rivalsAmong(folder.list(""))) {
            String content = contentOf(rival);
            Sight before = sights.getOrDefault(rival, new Sight(content, look));
            boolean lives = !before.content.equals(content);
            sights.put(rival, lives ? new Sight(content, look) : before);
            Optional<Note> note = parse(content);
            if (note.filter(this::isVoid).isPresent() || (!lives && look - before.look >= LOOKS_UNTIL_DEAD)) {
                folder.delete(rival);
            } else if (lives && note.isPresent() && (note.get().held || rival.compareTo(name) < 0)) {
                // Of two that both still wait, the one with the later name gives way.
                throw new BadInputException(folder.location() + " is in use by another run, which is job "
                        + note.get().job + ". Stop that one, or choose another directory.");
            } else {
                contested = true;
            }
        }
        return contested;
    }

    private List<String> rivalsAmong(List<String> files) {
        return files.stream()
                .filter(file -> file.startsWith(prefix) && !file.equals(name))
                .sorted()
                .toList();
    }

    /**
     * A read can fail because the file's owner rewrites it just then, as with S3A's {@code RemoteFileChangedException}. Each store has its
     * own exception for that, so any failure is tried again. One that lasts is thrown, since the file may be that of a holder.
     */
    private String contentOf(String file) throws IOException {
        for (int read = 1; ; read++) {
            try (InputStream in = folder.open(file)) {
                return new String(in.readNBytes(MAX_BYTES), UTF_8);
            } catch (IOException e) {
                if (!folder.exists(file)) {
                    return "";
                }
                if (read == MOST_READS) {
                    throw e;
                }
            }
        }
    }

    /** Empty for a file that is just being written, or has just gone. */
    private static Optional<Note> parse(String content) {
        try {
            return Optional.ofNullable(SealedJson.JSON.readValue(content, Note.class));
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }

    private boolean isVoid(Note note) {
        return note.job.equals(job)
                || (note.machine.equals(MACHINE) && ProcessHandle.of(note.pid).isEmpty());
    }

    /** The same for two processes only if each can see whether the other runs. Containers on one host often cannot. */
    private static String machine() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip() + " "
                    + Files.readSymbolicLink(Path.of("/proc/self/ns/pid"));
        } catch (IOException e) {
            return UUID.randomUUID().toString();
        }
    }

    private void write(boolean held) throws IOException {
        Note note = new Note(job, MACHINE, ProcessHandle.current().pid(), held, renewals++);
        folder.write(name, SealedJson.JSON.writeValueAsBytes(note));
    }

    /** To be called every {@link #RENEW_EVERY}. A claim that was taken for dead stays so. */
    public void renew() throws IOException {
        if (folder.exists(name)) {
            write(true);
        }
    }

    /** To be called before each change that readers can see. After a restart, the job claims the folder anew. */
    public void requireHeld() throws IOException {
        List<String> files = folder.list("");
        boolean held = files.contains(name);
        for (String rival : rivalsAmong(files)) {
            held &= parse(contentOf(rival)).filter(Note::held).isEmpty();
        }
        if (!held) {
            throw new IOException("This job has lost its claim on " + folder.location() + ".");
        }
    }

    public void release() throws IOException {
        folder.delete(name);
        if (madeFolder) {
            folder.deleteIfEmpty();
        }
    }
}
