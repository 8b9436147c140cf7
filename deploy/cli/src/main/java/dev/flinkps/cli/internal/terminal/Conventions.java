package dev.flinkps.cli.internal.terminal;

import dev.flinkps.worker.Consistency;
import java.time.Duration;
import java.util.function.Function;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.util.TimeUtils;
import picocli.CommandLine;

/** How every command reads its options. */
public final class Conventions {
    private Conventions() {}

    public static CommandLine applyTo(CommandLine parser) {
        return parser.setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Consistency.class, converter(Consistency::parse))
                .registerConverter(MemorySize.class, converter(MemorySize::parse))
                .registerConverter(Duration.class, converter(TimeUtils::parseDuration));
    }

    public static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parse) {
        return text -> {
            try {
                return parse.apply(text);
            } catch (IllegalArgumentException e) {
                throw new CommandLine.TypeConversionException(e.getMessage());
            }
        };
    }
}
