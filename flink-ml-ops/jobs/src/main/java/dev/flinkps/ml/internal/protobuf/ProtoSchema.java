package dev.flinkps.ml.internal.protobuf;

import com.google.protobuf.AnyProto;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.DescriptorValidationException;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.DurationProto;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.EmptyProto;
import com.google.protobuf.FieldMaskProto;
import com.google.protobuf.StructProto;
import com.google.protobuf.TimestampProto;
import com.google.protobuf.WrappersProto;
import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.TypedValues;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A schema of a registry, with the files that it imports. Each record says which of its messages it is. */
public final class ProtoSchema {
    /** A registry does not hold these files, since it knows them. */
    private static final Map<String, FileDescriptor> WELL_KNOWN = Stream.of(
                    TimestampProto.getDescriptor(),
                    DurationProto.getDescriptor(),
                    WrappersProto.getDescriptor(),
                    StructProto.getDescriptor(),
                    AnyProto.getDescriptor(),
                    EmptyProto.getDescriptor(),
                    FieldMaskProto.getDescriptor())
            .collect(Collectors.toUnmodifiableMap(FileDescriptor::getName, file -> file));

    private static final Map<String, String> BUILT_IN = Map.of(
            "confluent/type/decimal.proto",
                    "package confluent.type; message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }",
            "google/type/date.proto",
                    "package google.type; message Date { int32 year = 1; int32 month = 2; int32 day = 3; }",
            "google/type/timeofday.proto",
                    "package google.type; message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }",
            "google/type/latlng.proto",
                    "package google.type; message LatLng { double latitude = 1; double longitude = 2; }",
            "google/type/money.proto",
                    "package google.type; message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }");

    private final FileDescriptor file;

    /**
     * @param imported the texts of other files by their names, each after those that it imports
     * @throws IllegalArgumentException with the reason, if they cannot be read
     */
    public ProtoSchema(String text, Map<String, String> imported) {
        Map<String, FileDescriptor> files = new HashMap<>(WELL_KNOWN);
        BUILT_IN.forEach((name, content) -> files.put(name, build(name, "syntax = 'proto3'; " + content, files)));
        imported.forEach((name, content) -> {
            if (!files.containsKey(name)) {
                files.put(name, build(name, content, files));
            }
        });
        file = build("the registry's", text, files);
    }

    /** Each file sees all before it, which covers public imports. One that is missing matters only if a field needs it, and not for an option. */
    private static FileDescriptor build(String name, String text, Map<String, FileDescriptor> earlier) {
        try {
            return FileDescriptor.buildFrom(
                    ProtoText.parse(name, text).toBuilder()
                            .clearDependency()
                            .addAllDependency(earlier.keySet())
                            .build(),
                    earlier.values().toArray(FileDescriptor[]::new));
        } catch (DescriptorValidationException e) {
            throw new IllegalArgumentException(e.getMessage(), e);
        }
    }

    /** Whether its records may be Debezium's change events. */
    public boolean hasEnvelope() {
        return file.getMessageTypes().stream()
                .anyMatch(type ->
                        Stream.of("op", "before", "after").allMatch(name -> type.findFieldByName(name) != null));
    }

    /** The bytes start with the path to their message's type, as Confluent's serializer writes it. */
    public byte[] toJson(byte[] bytes, int offset) throws BadLine {
        try {
            CodedInputStream in = CodedInputStream.newInstance(bytes, offset, bytes.length - offset);
            in.setRecursionLimit(32);
            int steps = in.readSInt32();
            Descriptor type = file.getMessageTypes().get(steps == 0 ? 0 : in.readSInt32());
            for (int step = 1; step < steps; step++) {
                type = type.getNestedTypes().get(in.readSInt32());
            }
            DynamicMessage message = DynamicMessage.parseFrom(type, in);

            return TypedValues.toJson(json -> MessageJson.write(message, json));
        } catch (IOException | IndexOutOfBoundsException e) {
            throw new BadLine("its bytes do not suit its Protobuf schema");
        }
    }
}
