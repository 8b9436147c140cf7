package dev.flinkps.ml.internal.table;

/** What a column is. Schemas store these names. */
public enum Kind {
    LABEL("label"),
    ID("id"),
    WEIGHT("weight"),
    IGNORED("ignored"),
    /** Each text is a name. */
    CATEGORY("category"),
    /** Numbers that are names, however they are spelled. */
    NUMBERED("category"),
    /** Whole numbers that may be names or amounts, and so count as both. */
    WHOLE("category and number"),
    NUMBER("number"),
    /** Several names. */
    LIST("list"),
    /** Names in their order, oldest first, with the keys of another column. */
    SEQUENCE("history"),
    /** Several names, each with its value, as in drama:0.9. */
    WEIGHTED("list with weights"),
    /** Several numbers, each known by its place. */
    VECTOR("list of numbers"),
    TIME("time"),
    /** Whatever comes: the sample had no value, or words as well as decimals. */
    OPEN("words or numbers"),
    /** No column. It holds the number of a cross, or one that is no longer used, since waiting examples have their fields by number. */
    RESERVED("cross");

    private final String description;

    Kind(String description) {
        this.description = description;
    }

    public String description() {
        return description;
    }

    public boolean isFeature() {
        return this != LABEL && this != ID && this != WEIGHT && this != IGNORED && this != RESERVED;
    }

    /** Whether a cell's first feature is its name, which a model either knows or does not. */
    public boolean hasNames() {
        return this == CATEGORY
                || this == NUMBERED
                || this == WHOLE
                || this == LIST
                || this == SEQUENCE
                || this == WEIGHTED;
    }

    public boolean isList() {
        return this == LIST || this == SEQUENCE || this == WEIGHTED || this == VECTOR;
    }

    /** Whether a column that the user has declared to be of that kind may have become one of this. */
    public boolean suits(Kind declared) {
        return this == declared
                || (declared == CATEGORY && (this == NUMBERED || this == LIST))
                || (declared == LIST && (this == WEIGHTED || this == SEQUENCE))
                || (declared == NUMBER && (this == VECTOR || this == WEIGHTED));
    }

    /** Whether its cells say anything about a file's decimal mark. */
    boolean hasAmounts() {
        return this == WHOLE || this == NUMBER || this == OPEN || this == LABEL || this == WEIGHT;
    }
}
