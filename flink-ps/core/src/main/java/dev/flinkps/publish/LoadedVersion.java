package dev.flinkps.publish;

import dev.flinkps.internal.publish.LayeredVersion;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An assembled version as users see it. */
final class LoadedVersion implements ModelVersion {
    private final LayeredVersion rows;

    LoadedVersion(LayeredVersion rows) {
        this.rows = rows;
    }

    @Override
    public long number() {
        return rows.number();
    }

    @Override
    public long examples() {
        return rows.commit().examples();
    }

    @Override
    public Map<String, String> properties() {
        return Collections.unmodifiableMap(rows.commit().properties());
    }

    @Override
    public long bytesReceived() {
        return rows.bytesReceived();
    }

    @Override
    public Optional<Instant> cutAt() {
        long millis = rows.commit().cutMillis();
        return millis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(millis));
    }

    @Override
    public List<String> tables() {
        return rows.tables();
    }

    @Override
    public float value(String table, long key, int column) {
        return rows.value(table, key, column);
    }

    @Override
    public boolean has(String table, long key) {
        return rows.has(table, key);
    }

    @Override
    public void read(String table, long[] keys, int columns, float[] into) {
        rows.read(table, keys, columns, into);
    }

    @Override
    public Optional<float[]> row(String table, long key) {
        return rows.row(table, key);
    }

    @Override
    public void forEachRow(String table, RowConsumer consumer) {
        rows.forEachRow(table, consumer::accept);
    }

    @Override
    public String toString() {
        return rows.toString();
    }
}
