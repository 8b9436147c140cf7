package dev.flinkps.flink.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.internal.protocol.ToServer;
import dev.flinkps.internal.protocol.ToWorker;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WireTypeTest {
    private static TypeSerializerSnapshot<Object> stored(String type) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(100);
        out.writeUTF("dev.flinkps.flink.internal.WireSerializer$Snapshot");
        out.writeInt(1);
        out.writeUTF(type);
        return TypeSerializerSnapshot.readVersionedSnapshot(
                new DataInputDeserializer(out.getCopyOfBuffer()), WireTypeTest.class.getClassLoader());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ToServer",
                "ToWorker",
                "Epoch",
                "SavedParts",
                "TraceChunk",
                "Bytes",
                "JoinBlock",
                "codec dev.flinkps.flink.ModelRow$RowCodec",
                "codec dev.flinkps.internal.wire.Codecs$Strings"
            })
    void aTypeIsFoundByTheNameThatCheckpointsHave(String name) throws IOException {
        TypeSerializerSnapshot<Object> restored =
                stored(name).restoreSerializer().snapshotConfiguration();
        assertThat(restored.resolveSchemaCompatibility(stored(name)).isCompatibleAsIs())
                .isTrue();
        assertThat(restored.resolveSchemaCompatibility(stored(name.equals("Epoch") ? "Bytes" : "Epoch"))
                        .isIncompatible())
                .isTrue();
    }

    @Test
    void aCodecThatTheJobLacksIsNamed() {
        assertThatThrownBy(() -> stored("codec app.Gone")).hasMessageContaining("needs the codec app.Gone");
    }

    @Test
    void aShortValueAfterALongOneTakesNothingOfIt() throws IOException {
        TypeSerializer<Addressed<byte[]>> serializer = new WireSerializer<>(WireType.BYTES);
        DataOutputSerializer out = new DataOutputSerializer(100);
        serializer.serialize(new Addressed<>(1, new byte[1000]), out);
        serializer.serialize(new Addressed<>(-2, new byte[] {5}), out);
        DataInputDeserializer in = new DataInputDeserializer(out.getCopyOfBuffer());
        assertThat(serializer.deserialize(in).message()).hasSize(1000);
        assertThat(serializer.deserialize(in)).usingRecursiveComparison().isEqualTo(new Addressed<>(-2, new byte[] {5
        }));
    }

    @Test
    void aBundleArrivesWithItsPartsInOrder() throws IOException {
        Addressed<ToServer> there =
                new Addressed<>(1, new ToServer.Bundle(3, List.of(new ToServer.Jam(3), new ToServer.StandIn(3))));
        Addressed<ToWorker> back =
                new Addressed<>(3, new ToWorker.Bundle(List.of(new ToWorker.Stored(1), new ToWorker.Welcome(7))));

        assertThat(sent(there, WireType.TO_SERVER)).isEqualTo(there);
        assertThat(sent(back, WireType.TO_WORKER)).isEqualTo(back);
    }

    private static <T> T sent(T value, WireType<T> type) throws IOException {
        DataOutputSerializer out = new DataOutputSerializer(100);
        new WireSerializer<>(type).serialize(value, out);
        return new WireSerializer<>(type).deserialize(new DataInputDeserializer(out.getCopyOfBuffer()));
    }
}
