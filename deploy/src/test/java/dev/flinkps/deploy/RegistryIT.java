package dev.flinkps.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Run;
import dev.flinkps.deploy.Visits.Visit;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.avro.shaded.org.apache.avro.Schema;
import org.apache.flink.avro.shaded.org.apache.avro.generic.GenericData;
import org.apache.flink.avro.shaded.org.apache.avro.generic.GenericRecord;
import org.apache.flink.formats.avro.registry.confluent.ConfluentRegistryAvroSerializationSchema;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Topics in the forms that teams have them in. */
class RegistryIT {
    private static final String FIELDS = """
{"name": "id", "type": "string"}, {"name": "user", "type": ["null", "string"]}, {"name": "price", "type": "double"}, {"name": "click", "type": ["null", "int"]}""";
    private static final Schema FIRST = schemaOf(FIELDS);
    private static final Schema SECOND = schemaOf("""
{"name": "slot", "type": {"type": "enum", "name": "Slot", "symbols": ["s0", "s1"]}, "default": "s0"},""" + FIELDS);

    @TempDir
    Path folder;

    private static Schema schemaOf(String fields) {
        return new Schema.Parser().parse("{\"type\": \"record\", \"name\": \"Visit\", \"fields\": [" + fields + "]}");
    }

    private static void send(Registry registry, String topic, Schema schema, List<Visit> visits, boolean labelled)
            throws Exception {
        ConfluentRegistryAvroSerializationSchema<GenericRecord> writer =
                ConfluentRegistryAvroSerializationSchema.forGeneric(
                        topic + "-value",
                        schema,
                        registry.url(),
                        Map.of("basic.auth.credentials.source", "USER_INFO", "basic.auth.user.info", Registry.USER));
        Broker.shared()
                .sendBytes(visits.stream()
                        .map(visit -> {
                            GenericRecord record = new GenericData.Record(schema);
                            record.put("id", "i" + visit.number());
                            record.put("user", "u" + visit.user());
                            record.put("price", visit.price());
                            record.put("click", labelled ? Integer.valueOf(visit.click() ? 1 : 0) : null);
                            if (schema.getField("slot") != null) {
                                record.put(
                                        "slot",
                                        new GenericData.EnumSymbol(
                                                schema.getField("slot").schema(), "s" + visit.slot()));
                            }
                            return new ProducerRecord<byte[], byte[]>(topic, writer.serialize(record));
                        })
                        .toList());
    }

    @Test
    void avroGivesTheScoresOfJsonThroughANewSchemaAndAnOutage() throws Exception {
        Broker broker = Broker.shared();
        List<Visit> visits = Visits.upTo(4000);
        Run.jsonOf(
                "train --id id --data " + Visits.write(folder.resolve("log.jsonl"), visits, "id,user,price,slot,click")
                        + " --output " + folder.resolve("first"));
        List<Double> expected = new ArrayList<>(Visits.scores(
                folder.resolve("first") + " --missing slot",
                Visits.write(folder.resolve("old.jsonl"), visits.subList(0, 1000), "id,user,price")));
        expected.addAll(Visits.scores(
                folder.resolve("first"),
                Visits.write(folder.resolve("new.jsonl"), visits.subList(1000, 2000), "id,user,price,slot")));
        Processes processes = new Processes(folder);
        try (Registry registry = new Registry()) {
            String train = "train --json --warm-start first --missing slot --output model --format avro --data "
                    + broker.topic("avro-visits") + " --schema-registry " + registry.url() + " --predictions "
                    + broker.topic("avro-scores") + " --checkpoint-interval 500ms";
            send(registry, "avro-visits", FIRST, visits.subList(0, 1000), false);
            Run.of(train.replace("first", folder + "/first").replace(" model", " " + folder + "/model"))
                    .isRefused("refuses the request with status 401");

            Process job = processes.start(
                    Processes.flinkPs(train + " --kafka-property basic.auth.user.info=" + Registry.USER));
            try {
                Await.until("the first are scored", () -> {
                    assertThat(job.isAlive()).as(processes::err).isTrue();
                    return broker.committed("avro-scores").size() == 1000;
                });
                registry.isDown.set(true);
                send(registry, "avro-visits", SECOND, visits.subList(1000, 2000), false);
                Await.until("the job has asked again and again", () -> registry.refusedWhileDown.get() >= 6);
                registry.isDown.set(false);
                Await.until(
                        "all are scored", () -> broker.committed("avro-scores").size() == 2000);
                for (ConsumerRecord<String, String> record : broker.committed("avro-scores")) {
                    assertThat(new ObjectMapper()
                                    .readTree(record.value())
                                    .get("probability")
                                    .asDouble())
                            .isCloseTo(
                                    expected.get(Integer.parseInt(record.key().substring(1))), within(1e-6));
                }
                send(registry, "avro-visits", SECOND, visits.subList(2000, 2500), true);
                broker.sendBytes(List.of(
                        new ProducerRecord<>("avro-visits", 0, null, new byte[] {0, 0, 0, 0, 99, 2}),
                        new ProducerRecord<>(
                                "avro-visits",
                                0,
                                null,
                                visits.get(2500).json("id,user,price,click").getBytes(UTF_8))));
                Await.until(
                        "the labelled ones are learned",
                        () -> broker.committed("avro-scores").size() == 2501);
                job.destroy();
                assertThat(job.waitFor()).as(processes::err).isZero();
            } finally {
                job.destroyForcibly();
            }
        }
        assertThat(new ObjectMapper()
                        .readTree(folder.resolve("out").toFile())
                        .get("dead_letters")
                        .asInt())
                .as("only the record with an unknown schema")
                .isOne();
        assertThat(Files.readString(folder.resolve("model/manifest.json")) + processes.err())
                .doesNotContain("s3cret");
    }

    @Test
    void insertsAndSnapshotsAreLearnedAndOtherChangesAreCounted() throws Exception {
        Broker broker = Broker.shared();
        String topic = broker.topic("cdc-visits");
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        for (Visit visit : Visits.upTo(1000)) {
            String op = List.of("c", "r", "c", "u", "d").get(visit.number() % 5);
            String row = visit.json("user,price,click");
            records.add(new ProducerRecord<>(
                    "cdc-visits",
                    "k",
                    "{\"before\":%s,\"after\":%s,\"source\":{\"db\":\"shop\"},\"op\":\"%s\"}"
                            .formatted(op.equals("d") ? row : "null", op.equals("d") ? "null" : row, op)));
            if (op.equals("d")) {
                records.add(new ProducerRecord<>("cdc-visits", "k", null));
            }
        }
        broker.send(records);
        JsonNode result = Run.jsonOf("train --until-end --data " + topic + " --output " + folder.resolve("model"));
        assertThat(List.of("examples", "updates_left_out", "deletes_left_out", "dead_letters"))
                .map(name -> result.get(name).asInt())
                .containsExactly(600, 200, 200, 0);
        assertThat(Visits.scores(
                        folder.resolve("model"),
                        Visits.write(folder.resolve("rows.jsonl"), Visits.upTo(50), "user,price")))
                .hasSize(50)
                .doesNotHaveDuplicates();
    }
}
