package dev.flinkps.internal.lookup;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.Forgotten;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** The segments of a lookup table as files, whose names sort by generation and number. */
public final class SegmentFolder implements SegmentLog {
    private static final Pattern NAME = Pattern.compile("[0-9]{15}-[0-9]{10}\\.rows");
    private static final int GENERATION_DIGITS = 15;

    /** Listing a folder of many files must not take most of a reader's time. */
    private static final int PAUSE_FOR_A_LISTING = 20;

    private static final long NANOS_FOR_FORGOTTEN = 500_000_000;

    private final Folder folder;
    private final Forgotten forgotten;
    private long forgottenAtNanos = System.nanoTime();

    /** The file that a reader has taken last, and the one that would follow it. */
    private String last = "";

    private String expected = "";
    private long listAtNanos = System.nanoTime();

    public SegmentFolder(Folder folder) {
        this.folder = folder;
        forgotten = new Forgotten(List.of(folder));
    }

    private LongSet forgottenKeys() throws IOException {
        if (System.nanoTime() - forgottenAtNanos >= 0) {
            var unused = forgotten.refresh();
            forgottenAtNanos = System.nanoTime() + NANOS_FOR_FORGOTTEN;
        }
        return forgotten.keysOf(Forgotten.LOOKUPS);
    }

    /** Erases the {@link Forgotten} rows from its files, while a writer may be adding more. Returns how many files had any. */
    public int erase() throws IOException {
        int changed = 0;
        for (String name : names()) {
            Segment segment;
            try (InputStream in = folder.open(name)) {
                segment = Segment.decode(in.readAllBytes());
            } catch (IOException e) {
                if (folder.exists(name)) {
                    throw e;
                }
                continue;
            }
            Segment kept = segment.without(forgottenKeys());
            if (kept.rows().length < segment.rows().length) {
                folder.replace(name, kept.encode());
                changed++;
            }
        }
        return changed;
    }

    private static String nameOf(long generation, int number) {
        return String.format(Locale.ROOT, "%015d-%010d.rows", generation, number);
    }

    private List<String> names() throws IOException {
        return folder.list("").stream().filter(NAME.asMatchPredicate()).sorted().toList();
    }

    /** The clock keeps the numbers rising for a reader that goes on while the folder is emptied. */
    @Override
    public long newGeneration() throws IOException {
        return names().stream()
                .mapToLong(name -> Long.parseLong(name.substring(0, GENERATION_DIGITS)) + 1)
                .reduce(System.currentTimeMillis(), Math::max);
    }

    @Override
    public void append(Segment segment) throws IOException {
        folder.replace(
                nameOf(segment.generation(), segment.number()),
                segment.without(forgottenKeys()).encode());
    }

    @Override
    public void dropBefore(long generation) throws IOException {
        for (String name : names()) {
            if (name.compareTo(nameOf(generation, 0)) < 0) {
                folder.delete(name);
            }
        }
    }

    /** Hands over the segments that have come since the last call. */
    public void readInto(FollowedRows rows) throws IOException {
        rows.hide(forgottenKeys());
        while (!expected.isEmpty() && folder.exists(expected)) {
            read(expected, rows);
        }
        boolean isComplete = System.nanoTime() - listAtNanos < 0;
        while (!isComplete) {
            long start = System.nanoTime();
            List<String> names = names();
            listAtNanos = start + PAUSE_FOR_A_LISTING * (System.nanoTime() - start);
            isComplete = true;
            for (String name : names) {
                isComplete &= name.compareTo(last) <= 0 || read(name, rows);
            }
        }
    }

    /** False if the writer has removed the file meanwhile, which it does only once there are newer ones. */
    private boolean read(String name, FollowedRows rows) throws IOException {
        expected = "";
        try (InputStream in = folder.open(name)) {
            byte[] bytes = in.readAllBytes();
            last = name;
            Segment segment = Segment.decode(bytes);
            rows.add(segment);
            expected = nameOf(segment.generation(), segment.number() + 1);
            return true;
        } catch (BadInputException e) {
            throw new BadInputException(folder.location() + "/" + name + ": " + e.getMessage(), e);
        } catch (IOException e) {
            if (folder.exists(name)) {
                throw e;
            }
            return false;
        }
    }

    @Override
    public void close() {}
}
