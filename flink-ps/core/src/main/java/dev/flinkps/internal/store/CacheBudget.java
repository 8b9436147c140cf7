package dev.flinkps.internal.store;

/** The memory that the caches of one server share. */
public final class CacheBudget {
    private long freeBytes;
    private long keptBytes;
    private int sharers;

    public CacheBudget(long bytes) {
        freeBytes = bytes;
    }

    /** Lets the next of so many tables, which are filled one after the other, take no more than its even share of what is free. */
    public void shareAmong(int tables) {
        sharers = tables;
        keptBytes = tables == 0 ? 0 : freeBytes - freeBytes / tables;
    }

    /** One more of these tables has been filled. */
    void nextSharer() {
        shareAmong(Math.max(0, sharers - 1));
    }

    /** Grants room for up to {@code rows} rows, and says for how many. */
    int take(int rows, long bytesPerRow) {
        int granted = (int) Math.min(rows, (freeBytes - keptBytes) / bytesPerRow);
        freeBytes -= granted * bytesPerRow;
        return granted;
    }
}
