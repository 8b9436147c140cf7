package dev.flinkps.ml.internal.protobuf;

import com.google.protobuf.DescriptorProtos.DescriptorProto;
import com.google.protobuf.DescriptorProtos.EnumDescriptorProto;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import java.util.ArrayDeque;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Reads the text of a .proto file as far as decoding needs it. Protobuf's own parser exists only as a native program. */
final class ProtoText {
    private static final Pattern TOKEN = Pattern.compile(
            "//[^\n]*+|/\\*.*?\\*/|(\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'|[-+]?[\\w.]++|\\S)",
            Pattern.DOTALL);
    private static final Set<String> SCALARS = Set.of(
            "double",
            "float",
            "int32",
            "int64",
            "uint32",
            "uint64",
            "sint32",
            "sint64",
            "fixed32",
            "fixed64",
            "sfixed32",
            "sfixed64",
            "bool",
            "string",
            "bytes");
    private static final int DEEPEST = 32;

    private final ArrayDeque<String> tokens;
    private final FileDescriptorProto.Builder file = FileDescriptorProto.newBuilder();

    private ProtoText(String text) {
        tokens = TOKEN.matcher(text)
                .results()
                .map(match -> match.group(1))
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(ArrayDeque::new));
    }

    /** Throws an {@code IllegalArgumentException} with the reason for a text that it cannot read. */
    static FileDescriptorProto parse(String name, String text) {
        return new ProtoText(text).file(name);
    }

    private String next() {
        String token = tokens.poll();
        if (token == null) {
            throw new IllegalArgumentException("it ends too soon");
        }
        return token;
    }

    private boolean takes(String token) {
        return token.equals(tokens.peek()) && tokens.poll() != null;
    }

    private void expect(String token) {
        if (!takes(token)) {
            throw new IllegalArgumentException("it has " + next() + " in place of " + token);
        }
    }

    private String quoted() {
        return next().replaceAll("^[\"']|[\"']$", "");
    }

    /** Passes over the rest of a statement, up to its semicolon or the end of its block. */
    private void skip() {
        int depth = 0;
        for (String token = next(); depth > 0 || !token.equals(";"); token = next()) {
            depth += token.equals("{") || token.equals("[") ? 1 : token.equals("}") || token.equals("]") ? -1 : 0;
            if (depth == 0 && token.equals("}")) {
                return;
            }
        }
    }

    private FileDescriptorProto file(String name) {
        while (!tokens.isEmpty()) {
            String word = next();
            switch (word) {
                case "syntax" -> {
                    expect("=");
                    file.setSyntax(quoted());
                }
                case "package" -> file.setPackage(next());
                case "import" -> {
                    var unused = takes("public") || takes("weak");
                    file.addDependency(quoted());
                }
                case "message" -> file.addMessageType(message(0));
                case "enum" -> file.addEnumType(enumeration());
                case "option", "service", "extend" -> skip();
                case ";" -> {}
                case "edition" ->
                    throw new IllegalArgumentException("only proto2 and proto3 can be read, and it is of an edition");
                default -> throw new IllegalArgumentException("it has the unknown word " + word);
            }
        }
        return file.setName(name).build();
    }

    private EnumDescriptorProto enumeration() {
        EnumDescriptorProto.Builder values = EnumDescriptorProto.newBuilder().setName(next());
        expect("{");
        while (!takes("}")) {
            String word = next();
            if (takes("=")) {
                values.addValueBuilder().setName(word).setNumber(Integer.decode(next()));
            }
            if (!word.equals(";")) {
                skip();
            }
        }
        return values.build();
    }

    private DescriptorProto message(int depth) {
        if (depth > DEEPEST) {
            throw new IllegalArgumentException("its messages are nested more than " + DEEPEST + " deep");
        }
        DescriptorProto.Builder message = DescriptorProto.newBuilder().setName(next());
        expect("{");
        while (!takes("}")) {
            String word = next();
            switch (word) {
                case "message" -> message.addNestedType(message(depth + 1));
                case "enum" -> message.addEnumType(enumeration());
                case "oneof" -> oneOf(message);
                case "map" -> map(message);
                case "option", "reserved", "extensions", "extend" -> skip();
                case "repeated" -> message.addField(field(next()).setLabel(FieldDescriptorProto.Label.LABEL_REPEATED));
                case "optional", "required" -> {
                    // As the only one of a group, it tells a zero from no value in proto3 too.
                    FieldDescriptorProto.Builder field = field(next()).setOneofIndex(message.getOneofDeclCount());
                    message.addField(field).addOneofDeclBuilder().setName("_only_" + field.getName());
                }
                case ";" -> {}
                default -> message.addField(field(word));
            }
        }
        return message.build();
    }

    private void oneOf(DescriptorProto.Builder message) {
        message.addOneofDeclBuilder().setName(next());
        expect("{");
        while (!takes("}")) {
            String word = next();
            if (word.equals("option")) {
                skip();
            } else if (!word.equals(";")) {
                message.addField(field(word).setOneofIndex(message.getOneofDeclCount() - 1));
            }
        }
    }

    private void map(DescriptorProto.Builder message) {
        expect("<");
        FieldDescriptorProto.Builder key = typed(next()).setName("key").setNumber(1);
        expect(",");
        FieldDescriptorProto.Builder value = typed(next()).setName("value").setNumber(2);
        expect(">");
        String entry = "_entry_" + tokens.peek();
        message.addField(field(entry).setLabel(FieldDescriptorProto.Label.LABEL_REPEATED));
        message.addNestedTypeBuilder()
                .setName(entry)
                .addField(key)
                .addField(value)
                .getOptionsBuilder()
                .setMapEntry(true);
    }

    private FieldDescriptorProto.Builder field(String type) {
        if (type.equals("group")) {
            throw new IllegalArgumentException("groups cannot be read");
        }
        FieldDescriptorProto.Builder field = typed(type).setName(next());
        expect("=");
        field.setNumber(Integer.decode(next()));
        skip();
        return field;
    }

    private static FieldDescriptorProto.Builder typed(String type) {
        FieldDescriptorProto.Builder field =
                FieldDescriptorProto.newBuilder().setLabel(FieldDescriptorProto.Label.LABEL_OPTIONAL);
        return SCALARS.contains(type)
                ? field.setType(FieldDescriptorProto.Type.valueOf("TYPE_" + type.toUpperCase(Locale.ROOT)))
                : field.setTypeName(type);
    }
}
