package dev.flinkps.ml.labels;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * What a subtask of the join has counted since its last report, and its {@linkplain JoinProgress times}.
 *
 * @param tally as a {@link Tally} stores it
 */
record TallyReport(int subtask, long clock, long impressions, long labels, long[] tally) {
    static final TypeInformation<TallyReport> TYPE = CodecTypes.of(TallyReport.class, new ReportCodec());

    private record ReportCodec() implements Codec<TallyReport> {
        @Override
        public void write(TallyReport report, DataOutput out) throws IOException {
            out.writeInt(report.tally.length);
            for (long value : report.tally) {
                out.writeLong(value);
            }
            out.writeInt(report.subtask);
            out.writeLong(report.clock);
            out.writeLong(report.impressions);
            out.writeLong(report.labels);
        }

        @Override
        public TallyReport read(DataInput in, int version) throws IOException {
            long[] tally = new long[in.readInt()];
            for (int i = 0; i < tally.length; i++) {
                tally[i] = in.readLong();
            }
            return new TallyReport(in.readInt(), in.readLong(), in.readLong(), in.readLong(), tally);
        }
    }
}
