package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.cli.internal.dispatch.Commands;
import org.junit.jupiter.api.Test;

class MainTest {
    @Test
    void everyCommandInTheHelpHasHelpOfItsOwn() {
        assertThat(Commands.parserFor().getSubcommands().keySet())
                .contains("train", "run", "deep")
                .allSatisfy(name -> assertThat(Run.of(name + " --help").out())
                        .startsWith("Usage: flink-ps " + name)
                        .contains("Exits with 0 on success"));
    }

    @Test
    void aMistypedCommandGetsASuggestion() {
        assertThat(Run.of("trian").err()).contains("flink-ps train");
    }
}
