package dev.flinkps.ml.data;

import dev.flinkps.data.BadInputException;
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
 * What became of an impression, such as a click.
 *
 * @param id that of the impression, of up to 20,000 characters
 * @param value 1 for a click, 0 for a report that there was none, or for a regression an amount
 * @param origin for a dead letter, such as {@code clicks-3@1207}
 * @param record for a dead letter, the start of the record
 */
@TypeInfo(Label.FlinkType.class)
public record Label(String id, float value, String origin, String record) {
    /** Stores labels in checkpoints. */
    public static final Codec<Label> CODEC = new LabelCodec();

    public Label {
        if (id.isEmpty()
                || Math.max(id.length(), Math.max(origin.length(), record.length())) > 20_000
                || !Float.isFinite(value)) {
            throw new BadInputException("A label needs an id, a finite value, and texts of at most 20000 characters.");
        }
    }

    /** A click on the impression with this id. */
    public static Label click(String id) {
        return new Label(id, 1, id, "");
    }

    private record LabelCodec() implements Codec<Label> {
        @Override
        public void write(Label label, DataOutput out) throws IOException {
            out.writeUTF(label.id);
            out.writeFloat(label.value);
            out.writeUTF(label.origin);
            out.writeUTF(label.record);
        }

        @Override
        public Label read(DataInput in, int version) throws IOException {
            return new Label(in.readUTF(), in.readFloat(), in.readUTF(), in.readUTF());
        }
    }

    /** Flink finds it by the annotation. */
    public static final class FlinkType extends TypeInfoFactory<Label> {
        public FlinkType() {}

        @Override
        public TypeInformation<Label> createTypeInfo(Type type, Map<String, TypeInformation<?>> parameters) {
            return CodecTypes.of(Label.class, CODEC);
        }
    }
}
