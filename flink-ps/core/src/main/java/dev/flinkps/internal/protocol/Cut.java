package dev.flinkps.internal.protocol;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;

/**
 * Where a version is to be cut. Server 0 tells the workers, and each sends it on to all servers as its marker.
 *
 * @param parent the version before it, or 0 if it is to be a full snapshot
 * @param round it holds all rounds before this one and none from it on. With 0, it holds what came before each marker
 * @param atEpochEnd all workers were waiting at the end of an epoch, so the first marker is enough
 */
public record Cut(long life, long number, long parent, long round, boolean atEpochEnd) {
    void write(WireWriter out) {
        out.number(life).number(number).number(parent).number(round).flag(atEpochEnd);
    }

    static Cut read(WireReader in) {
        return new Cut(in.number(), in.number(), in.number(), in.number(), in.flag());
    }
}
