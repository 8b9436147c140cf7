package dev.flinkps.internal.store;

/** The memory that the caches of one server share. */
public final class CacheBudget {
    private long freeBytes;

    public CacheBudget(long bytes) {
        freeBytes = bytes;
    }

    /** Grants room for up to {@code rows} rows, and says for how many. */
    int take(int rows, long bytesPerRow) {
        int granted = (int) Math.min(rows, freeBytes / bytesPerRow);
        freeBytes -= granted * bytesPerRow;
        return granted;
    }
}
