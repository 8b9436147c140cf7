package dev.flinkps.table;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.check.Check;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.update.Updates;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** A named map from {@code long} keys to rows of floats, spread over the servers. Immutable. */
public final class ParameterTable implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The most floats that a row may hold, not counting its slots. */
    public static final int MAX_WIDTH = 1 << 24;

    /** The most floats in a tensor, or in a {@link Slice}. */
    public static final int MAX_CELLS = 1 << 28;

    private static final int MAX_BLOCK_WIDTH = 1 << 14;

    private final String name;
    private final int width;
    /** Zero where any key is allowed. */
    private final long rows;

    private final int[] shape;
    // Set only on a fresh copy, before anyone else sees it.
    private UpdateFunction update = Updates.add();
    private Initializer initializer = Initializer.constant(0);
    private NonFinite nonFinite = NonFinite.FAIL;
    private Partitioner partitioner = Partitioner.hash();
    private int sightingsToAdmit = 1;
    private int idleSeconds;
    private boolean savesZeroRows = true;
    private @Nullable Growth growth;

    private ParameterTable(String name, int width, long rows, int[] shape) {
        Check.that(
                name.matches("[\\w.-]{1,100}"),
                "a table name is 1 to 100 letters, digits, '.', '-' or '_', but got \"" + name + "\"");
        this.name = name;
        this.width = Check.between("the width of table " + name, width, 1, MAX_WIDTH);
        this.rows = rows;
        this.shape = shape;
    }

    private ParameterTable with(Consumer<ParameterTable> change) {
        ParameterTable copy = new ParameterTable(name, width, rows, shape);
        copy.update = update;
        copy.initializer = initializer;
        copy.nonFinite = nonFinite;
        copy.partitioner = partitioner;
        copy.sightingsToAdmit = sightingsToAdmit;
        copy.idleSeconds = idleSeconds;
        copy.savesZeroRows = savesZeroRows;
        copy.growth = growth;
        change.accept(copy);
        return copy;
    }

    /**
     * A table for any key, whose rows start at zero and add up their pushes. A row is stored from its first push.
     *
     * @param name 1 to 100 ASCII letters, digits, dots, hyphens and underscores
     */
    public static ParameterTable sparse(String name, int width) {
        return new ParameterTable(name, width, 0, new int[0]);
    }

    /** As {@link #sparse}, for the keys 0 to {@code rows - 1}. Any other key is an error. */
    public static ParameterTable fixed(String name, long rows, int width) {
        Check.that(rows > 0, "table " + name + " must have at least one row, but has " + rows);
        return new ParameterTable(name, width, rows, new int[0]);
    }

    /**
     * One tensor, in row-major order. It is stored as equal blocks of up to 16,384 floats, which spread over the servers.
     * Update functions and initializers see each block as a row, whose key is the block's number.
     */
    public static ParameterTable dense(String name, int... shape) {
        double size = Arrays.stream(shape).asDoubleStream().reduce(1, (a, b) -> a * b);
        Check.that(
                shape.length > 0 && Arrays.stream(shape).allMatch(extent -> extent > 0) && size <= MAX_CELLS,
                "tensor " + name + " must hold from 1 to " + MAX_CELLS + " floats, but has shape "
                        + Arrays.toString(shape));
        int blocks = (int) Math.ceil(size / MAX_BLOCK_WIDTH);
        return new ParameterTable(name, (int) Math.ceil(size / blocks), blocks, shape.clone())
                .partitionedBy(new Partitioners.Blocks(Keys.of(name), blocks));
    }

    /** The default is {@link Updates#add}. */
    public ParameterTable updatedBy(UpdateFunction update) {
        Check.between("the slot count of table " + name, update.slots(width), 0, 16 * MAX_WIDTH);
        Check.between("the saved slots of table " + name, update.savedSlots(width), 0, update.slots(width));
        Check.between("the extra columns of table " + name, update.extraColumns(), 0, 1024);
        return with(table -> table.update = update);
    }

    /** By default rows start at zero. */
    public ParameterTable initializedBy(Initializer initializer) {
        return with(table -> table.initializer = initializer);
    }

    /** By default a push that is NaN or infinite fails the job. */
    public ParameterTable onNonFinite(NonFinite nonFinite) {
        return with(table -> table.nonFinite = nonFinite);
    }

    /** By default keys are hashed to their shards. */
    public ParameterTable partitionedBy(Partitioner partitioner) {
        return with(table -> table.partitioner = partitioner);
    }

    /**
     * Leaves a key out of the model, and drops its pushes, until it has been sighted so often. A batch that pushes to a
     * key sights it as often as it requested it, and at least once. Pushes must add up, and the count takes a row.
     */
    public ParameterTable admittedAfter(int sightings) {
        Check.that(shape.length == 0, "tensor " + name + " has no keys to admit");
        return with(table -> table.sightingsToAdmit = Check.between("the sightings", sightings, 1, 1_000_000));
    }

    /**
     * Forgets a key, with its slots and sightings, that has had no push for this long. It is counted in whole seconds of
     * the time that the job runs. Results then depend on timing, which only a recorded run can repeat.
     */
    public ParameterTable evictedAfter(Duration idle) {
        Check.that(shape.length == 0, "tensor " + name + " has no keys to evict");
        Check.that(
                idle.toSeconds() >= 1 && idle.toDays() <= 3650,
                "the idle time must be from a second to ten years, but is " + idle);
        return with(table -> table.idleSeconds = (int) idle.toSeconds());
    }

    /**
     * Leaves the rows whose values are all zero out of the saved model, with their slots. Readers take a missing row for zeros,
     * and a warm start takes it for a new one.
     */
    public ParameterTable savedWithoutZeroRows() {
        Check.that(shape.length == 0, "tensor " + name + " is saved whole");
        return with(table -> table.savesZeroRows = false);
    }

    /** How a table has {@linkplain #grownFrom grown}. */
    public record Growth(ParameterTable smaller, int at, int count) implements Serializable {}

    /**
     * Says that a checkpoint, or the model of a warm start, may have this table with the narrower rows of {@code smaller}. They gain {@code count} zeros
     * before the column {@code at}, and any others at their end. Their slots are kept if they are {@code count} more, with zeros in the same place,
     * and otherwise start anew. A restore drops the pushes to it that wait for their round.
     */
    public ParameterTable grownFrom(ParameterTable smaller, int at, int count) {
        Check.that(
                shape.length == 0
                        && smaller.shape.length == 0
                        && at >= 0
                        && at <= smaller.width
                        && count >= 0
                        && smaller.width + count <= width,
                "table " + name + " can only grow from narrower rows");
        return with(table -> table.growth = new Growth(smaller, at, count));
    }

    /** How stored rows of this width become its own. Empty if they are not those that it has {@linkplain #grownFrom grown from}. */
    public Optional<Growth> growthFrom(int storedWidth) {
        return Optional.ofNullable(growth).filter(known -> storedWidth < width && storedWidth == known.smaller.width);
    }

    /** These rows, in this order. A key may be given many times, and travels once. */
    public Slice keys(long... keys) {
        if (shape.length > 0) {
            throw new BadInputException("Table " + name + " is a tensor, which has no keys. Use all() or range().");
        }
        int size = cellsOf(keys.length);
        for (long key : keys) {
            checkKey(key);
        }
        return new Slice(this, keys.clone(), 0, size);
    }

    /** The rows of these names, as {@link Keys#of} turns them into keys. */
    public Slice keys(String... names) {
        return keys(Arrays.stream(names).mapToLong(Keys::of).toArray());
    }

    /** The keys from {@code from} up to {@code to}, exclusive. For a tensor, that range of its first axis. */
    public Slice range(long from, long to) {
        long end = shape.length > 0 ? shape[0] : rows;
        if (from > to || (end > 0 && (from < 0 || to > end))) {
            throw new BadInputException("Table " + name + " has no range from " + from + " up to " + to
                    + (end > 0 ? ": its rows are 0 to " + (end - 1) + "." : "."));
        }
        if (shape.length == 0) {
            int size = cellsOf((double) to - (double) from > MAX_CELLS ? Long.MAX_VALUE : to - from);
            return new Slice(this, LongStream.range(from, to).toArray(), 0, size);
        }
        long step = Arrays.stream(shape).skip(1).reduce(1, (a, b) -> a * b);
        long first = from * step / width;
        long last = from == to ? first : (to * step + width - 1) / width;
        return new Slice(
                this, LongStream.range(first, last).toArray(), from == to ? 0 : (int) (from * step % width), (int)
                        ((to - from) * step));
    }

    /** The whole of a tensor, or of a table of fixed size. */
    public Slice all() {
        if (rows == 0) {
            throw new BadInputException("Table " + name + " is sparse, so it has no end. Name its keys.");
        }
        return range(0, shape.length > 0 ? shape[0] : rows);
    }

    private int cellsOf(long count) {
        if (count > MAX_CELLS / width) {
            throw new BadInputException(
                    "A slice of table " + name + " may have at most " + MAX_CELLS / width + " rows, which is 1 GiB.");
        }
        return (int) count * width;
    }

    /** Fails, naming the range, for a key that a table of fixed size does not have. */
    public void checkKey(long key) {
        if (rows > 0 && (key < 0 || key >= rows)) {
            throw new BadInputException(
                    "Table " + name + " has no row " + key + ": its rows are 0 to " + (rows - 1) + ".");
        }
    }

    public String name() {
        return name;
    }

    /** The floats in a row, or in a block of a tensor. */
    public int width() {
        return width;
    }

    /** The rows of a table of fixed size, or the blocks of a tensor. Empty for a sparse table. */
    public OptionalLong rows() {
        return rows == 0 ? OptionalLong.empty() : OptionalLong.of(rows);
    }

    /** Empty unless the table is a tensor. */
    public List<Integer> shape() {
        return Arrays.stream(shape).boxed().toList();
    }

    public UpdateFunction update() {
        return update;
    }

    public Initializer initializer() {
        return initializer;
    }

    public NonFinite nonFinite() {
        return nonFinite;
    }

    public int sightingsToAdmit() {
        return sightingsToAdmit;
    }

    /** Zero if rows are never evicted. */
    public int idleSeconds() {
        return idleSeconds;
    }

    public boolean savesZeroRows() {
        return savesZeroRows;
    }

    public Partitioner partitioner() {
        return partitioner;
    }
}
