package dev.flinkps.ml.data;

import dev.flinkps.data.Codec;
import dev.flinkps.flink.CodecTypes;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.apache.flink.api.common.typeinfo.TypeInfoFactory;
import org.apache.flink.api.common.typeinfo.TypeInformation;

/**
 * A record of a stream that could not be read, or not be joined.
 *
 * @param origin such as {@code clicks-3@1207} for a topic, partition and offset, or a file and line
 * @param record its first 4 KiB
 */
@TypeInfo(DeadLetter.FlinkType.class)
public record DeadLetter(String origin, String reason, String record) {

    record LetterCodec() implements Codec<DeadLetter> {
        @Override
        public void write(DeadLetter letter, DataOutput out) throws IOException {
            out.writeUTF(letter.origin);
            out.writeUTF(letter.reason);
            out.writeUTF(letter.record);
        }

        @Override
        public DeadLetter read(DataInput in, int version) throws IOException {
            return new DeadLetter(in.readUTF(), in.readUTF(), in.readUTF());
        }
    }

    /** Flink finds it by the annotation. */
    public static final class FlinkType extends TypeInfoFactory<DeadLetter> {
        public FlinkType() {}

        @Override
        public TypeInformation<DeadLetter> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return CodecTypes.of(DeadLetter.class, new LetterCodec());
        }
    }
}
