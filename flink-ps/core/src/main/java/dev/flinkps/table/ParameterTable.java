package dev.flinkps.table;

import dev.flinkps.internal.Check;
import dev.flinkps.update.UpdateFunction;
import dev.flinkps.update.Updates;
import java.io.Serializable;

/** A named map from any {@code long} key to a row of floats, spread over the servers. Immutable. */
public final class ParameterTable implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The most floats that a row may hold, not counting its slots. */
    public static final int MAX_WIDTH = 1 << 24;

    private final String name;
    private final int width;
    private final UpdateFunction update;
    private final Initializer initializer;
    private final NonFinite nonFinite;

    private ParameterTable(
            String name, int width, UpdateFunction update, Initializer initializer, NonFinite nonFinite) {
        this.name = name;
        this.width = width;
        this.update = update;
        this.initializer = initializer;
        this.nonFinite = nonFinite;
    }

    /**
     * A table whose rows start at zero and add up their pushes. A row is stored from its first push.
     *
     * @param name 1 to 100 ASCII letters, digits, dots, hyphens and underscores
     */
    public static ParameterTable sparse(String name, int width) {
        Check.that(
                name.matches("[\\w.-]{1,100}"),
                "a table name is 1 to 100 letters, digits, '.', '-' or '_', but got \"" + name + "\"");
        Check.between("the width of table " + name, width, 1, MAX_WIDTH);
        return new ParameterTable(name, width, Updates.add(), Initializer.constant(0), NonFinite.FAIL);
    }

    public ParameterTable updatedBy(UpdateFunction update) {
        Check.between("the slot count of table " + name, update.slots(width), 0, 16 * MAX_WIDTH);
        return new ParameterTable(name, width, update, initializer, nonFinite);
    }

    public ParameterTable initializedBy(Initializer initializer) {
        return new ParameterTable(name, width, update, initializer, nonFinite);
    }

    public ParameterTable onNonFinite(NonFinite nonFinite) {
        return new ParameterTable(name, width, update, initializer, nonFinite);
    }

    public String name() {
        return name;
    }

    public int width() {
        return width;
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
}
