package dev.flinkps.internal.worker;

/** When a worker that lacks input stops holding up the rounds. */
public enum Starvation {
    /** Never: its input is bounded and does not depend on the other workers. */
    WAIT,
    /** When another worker is jammed, since that one may be blocking a source that they share. */
    LEAVE_IF_JAMMED,
    /** After two ticks without a batch. It first learns the part of a batch that it has. */
    LEAVE_AFTER_LINGER
}
