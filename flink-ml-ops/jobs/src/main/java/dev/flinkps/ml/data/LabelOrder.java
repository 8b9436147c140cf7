package dev.flinkps.ml.data;

/** How the labels are spread through some files, as far as a sample shows. One pass in their order ends with a model of the last ones. */
public enum LabelOrder {
    /** No large part has only one label. The labels may still drift. */
    MIXED,
    /** A large part has only one label, and the rest has several. Either records were appended, or a feed of labels has failed. */
    ONE_BLOCK,
    /** The labels come one after another, as when a table for each was joined to the others. */
    SORTED
}
