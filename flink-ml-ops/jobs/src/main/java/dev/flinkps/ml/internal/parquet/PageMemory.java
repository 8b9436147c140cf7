package dev.flinkps.ml.internal.parquet;

/** Counts what the open pages and dictionaries of a row group take, before it is allocated. */
final class PageMemory {
    private static final long MAX_BYTES =
            Math.min(1L << 30, Runtime.getRuntime().maxMemory() / 2);

    private final ParquetFile file;
    private long used;

    PageMemory(ParquetFile file) {
        this.file = file;
    }

    /** The memory of one page or dictionary. */
    final class Share {
        private long bytes;

        void add(long more) {
            bytes += more;
            used += more;
            if (used > MAX_BYTES) {
                throw file.refusal("needs more than " + (MAX_BYTES >> 20)
                        + " MiB for one page of each column. The limit is 1 GiB, or half of Java's heap if that is less."
                        + " Write it with smaller pages or row groups.");
            }
        }

        void release() {
            used -= bytes;
            bytes = 0;
        }
    }

    Share newShare() {
        return new Share();
    }
}
