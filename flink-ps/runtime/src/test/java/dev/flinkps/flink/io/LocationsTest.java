package dev.flinkps.flink.io;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LocationsTest {
    @ParameterizedTest
    @CsvSource({
        "logs/12:30.csv, logs/12:30.csv",
        "12:30/a, 12:30/a",
        "c:/logs, c:/logs",
        "file:///a b/100%25, /a b/100%25"
    })
    void aColonAloneMakesNoScheme(String location, String path) {
        assertThat(Locations.local(location)).contains(Path.of(path));
    }

    @ParameterizedTest
    @ValueSource(strings = {"s3a://bucket/model", "hdfs:/model", "abfs+x.y-z://a/b"})
    void anotherFileSystemsPathStaysAsItIs(String location) {
        assertThat(Locations.local(location)).isEmpty();
        assertThat(Locations.absolute(location)).isEqualTo(location);
    }

    @Test
    void anAbsoluteLocationLeadsBackToTheSameFile() {
        assertThat(Locations.local(Locations.absolute("my models/../50% #1")))
                .contains(Path.of("50% #1").toAbsolutePath());
    }
}
