package dev.flinkps.ml.settings;

import static dev.flinkps.ml.spec.ValueType.WHOLE;

import dev.flinkps.ml.spec.ValueType;
import java.time.Duration;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.TimeUtils;

/** Values that are written as in Flink's own settings. */
final class FlinkValues {
    static final ValueType<Duration> DURATION = ValueType.parsed(
                    "TIME", ValueType.Form.TEXT, "a time such as 200ms, 30s or 2d", TimeUtils::parseDuration)
            .printedBy(TimeUtils::formatWithHighestUnit);

    static final ValueType<MemorySize> SIZE =
            ValueType.parsed("SIZE", ValueType.Form.TEXT, "a size such as 64m", MemorySize::parse);

    static final ValueType<Long> VERSION_NUMBER = WHOLE.where(number -> number >= 1, "1 or more");

    private FlinkValues() {}
}
