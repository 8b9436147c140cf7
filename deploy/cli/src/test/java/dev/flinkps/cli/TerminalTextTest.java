package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TerminalTextTest {
    @TempDir
    Path folder;

    @Test
    void controlCharactersInAnErrorAreSpelledOut() throws IOException {
        Path in = Files.createDirectory(folder.resolve("in"));
        Files.writeString(in.resolve("\u001b[2J.svm"), "1 1:1\n1 1:\n");
        Run.of("train --data", in, "--output", folder.resolve("model")).isRefused("\\x1b[2J.svm:2");
    }

    @Test
    void anItemsNameStaysInItsColumn() throws IOException {
        Path data = Files.writeString(folder.resolve("a.csv"), "user,item,rating\n1,\"a\tb\u001b[2J\",5\n2,c,1\n");
        Run.of("train --json --model mf --data", data, "--output", folder.resolve("model"))
                .json();
        assertThat(Run.of("recommend --user 2 --model-dir", folder.resolve("model"))
                        .out())
                .startsWith("2\ta\\tb\\x1b[2J\t");
    }
}
