package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DebeziumTest {
    private static final String ROW = "{\"label\": 1, \"price\": 12.34, \"day\": \"2026-01-01\"}";

    private static SparseExample read(String format, String record) {
        return RecordFormat.jsonLines()
                .with("format", format)
                .with("numeric", "price")
                .reader()
                .read(record)
                .orElseThrow()
                .writtenOut();
    }

    @Test
    void anEventWithItsSchemaHasDecimalsAndDatesAsPlainJsonDoes() {
        assertThat(read("debezium-json", """
        {"schema": {"fields": [{"field": "after", "fields": [
            {"field": "price", "name": "org.apache.kafka.connect.data.Decimal", "parameters": {"scale": "2"}},
            {"field": "day", "name": "io.debezium.time.Date"}]}]},
         "payload": {"op": "r", "before": null, "after": {"label": 1, "price": "BNI=", "day": 20454}}}""".replace("\n", ""))).isEqualTo(read("json", ROW));
    }

    @Test
    void theRowMayBeAStringOrStandAlone() {
        assertThat(read("debezium-json", "{\"op\": \"c\", \"after\": \"" + ROW.replace("\"", "\\\"") + "\"}"))
                .isEqualTo(read("debezium-json", ROW))
                .isEqualTo(read("json", ROW));
    }
}
