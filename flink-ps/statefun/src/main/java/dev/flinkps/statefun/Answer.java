package dev.flinkps.statefun;

import dev.flinkps.internal.wire.WireReader;
import dev.flinkps.internal.wire.WireWriter;
import org.apache.flink.statefun.sdk.java.Context;

/**
 * What a shard tells the function that asked it.
 *
 * @param error empty if there is none
 * @param version of the rows, if they are published ones
 */
record Answer(long request, String error, long version, TableRows rows) {
    void sendToCaller(Context context) {
        context.send(Wire.message(context.caller().orElseThrow(), encode()));
    }

    WireWriter encode() {
        return rows.write(Wire.writer().number(request).text(error).number(version));
    }

    static Answer read(WireReader in) {
        return new Answer(in.number(), in.text(), in.number(), TableRows.read(in));
    }
}
