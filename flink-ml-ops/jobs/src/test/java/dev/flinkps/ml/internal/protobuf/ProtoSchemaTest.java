package dev.flinkps.ml.internal.protobuf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.flinkps.ml.internal.text.BadLine;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The bytes follow Protobuf's guide to its encoding, behind Confluent's path to the message. */
class ProtoSchemaTest {
    private static final String VISIT = """
        syntax = "proto3";
        package shop; // The first message is no visit.
        import "google/protobuf/timestamp.proto";
        import "page.proto";
        option java_package = "shop.v1";
        message Other { string name = 1; }
        message Visit {
          enum Slot { TOP = 0; SIDE = 1; }
          reserved 20 to 30;
          int64 user_id = 1 [json_name = "userId", (meta) = { doc: "a } b" }];
          int32 click = 2;
          optional double price = 3;
          Slot slot = 4;
          repeated sint32 moves = 5;
          map<string, string> tags = 6;
          google.protobuf.Timestamp at = 7;
          oneof origin { Page page = 8; string app = 9; }
          uint64 big = 10;
        }""";

    private static String json(String hex) throws BadLine {
        ProtoSchema schema = new ProtoSchema(
                VISIT, Map.of("page.proto", "syntax = 'proto3'; package shop; message Page { string path = 1; }"));
        return new String(schema.toJson(HexFormat.of().parseHex(hex.replace(" ", "")), 0), UTF_8).replace('"', '\'');
    }

    @Test
    void aMessageHasTheNamesOfItsSchemaAndPlainValues() throws BadLine {
        assertThat(
                        json(
                                "0202 089601 1001 19000000000000f83f 2001 2a020104 32060a016b120176 3a02083c 42030a012f 50ffffffffffffffffff01"))
                .isEqualTo(
                        "{'user_id':150,'click':1,'price':1.5,'slot':'SIDE','moves':[-1,2],'tags':{'k':'v'},'at':'1970-01-01T00:01:00Z','page':{'path':'/'},'big':18446744073709551615}");
    }

    @Test
    void aZeroIsThereThoughItWasNotWritten() throws BadLine {
        assertThat(json("0202")).contains("'click':0", "'slot':'TOP'").doesNotContain("price");
        assertThat(json("00 0a0178")).isEqualTo("{'name':'x'}");
    }

    @Test
    void bytesAndSchemasThatCannotBeReadAreRefused() {
        assertThatThrownBy(() -> json("0202 0896")).isInstanceOf(BadLine.class);
        assertThatThrownBy(() -> json("0208")).isInstanceOf(BadLine.class);
        assertThatThrownBy(() -> new ProtoSchema("edition = \"2023\";", Map.of()))
                .hasMessageContaining("edition");
        assertThatThrownBy(() -> new ProtoSchema(VISIT, Map.of())).hasMessageContaining("Page");
    }
}
