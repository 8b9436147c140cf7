package dev.flinkps.cli.internal.input;

import dev.flinkps.ml.learn.ModelKind;
import java.util.Arrays;
import picocli.CommandLine;

/** Reads the value of {@code --model}. */
public final class KindByName implements CommandLine.ITypeConverter<ModelKind> {
    public KindByName() {}

    @Override
    public ModelKind convert(String name) {
        return ModelKind.named(name)
                .orElseThrow(() -> new CommandLine.TypeConversionException("expected one of "
                        + Arrays.stream(ModelKind.values()).map(ModelKind::id).toList() + " but was '" + name + "'"));
    }
}
