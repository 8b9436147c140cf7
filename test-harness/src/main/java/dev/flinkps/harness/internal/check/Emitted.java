package dev.flinkps.harness.internal.check;

/** What an {@link AuditedWorker} emits. A failure takes these back with the pushes that they belong to. */
public sealed interface Emitted<O> {
    record Output<O>(O value) implements Emitted<O> {}

    /** A batch of this round was learned, having read these counts of pushes on each shard. */
    record Learned<O>(long round, float[][] pushesSeen) implements Emitted<O> {}
}
