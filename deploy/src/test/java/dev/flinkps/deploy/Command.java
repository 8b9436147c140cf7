package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.flinkps.cli.Main;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;

/** Runs {@code flink-ps} in the test's own process. */
record Command(int code, String out, String err) {
    static Command run(String arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int code = Main.run(new PrintWriter(out), new PrintWriter(err), arguments.split(" ", -1));
        return new Command(code, out.toString(), err.toString());
    }

    static JsonNode json(String arguments) throws IOException {
        Command done = run(arguments + " --json");
        assertThat(done.code).as(done.err).isZero();
        return new ObjectMapper().readTree(done.out);
    }

    void isRefused(String cause) {
        assertThat(code).as(err).isEqualTo(2);
        assertThat(err).contains(cause);
    }
}
