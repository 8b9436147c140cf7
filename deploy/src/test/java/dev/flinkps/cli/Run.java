package dev.flinkps.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.stream.Stream;

/** One call of the command line, in this JVM. */
public record Run(int code, String out, String err) {
    public static Run of(Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] words = Arrays.stream(args)
                .flatMap(arg ->
                        arg instanceof String text ? Arrays.stream(text.split(" ", -1)) : Stream.of(arg.toString()))
                .toArray(String[]::new);
        int code = Main.run(new PrintWriter(out), new PrintWriter(err), words);
        return new Run(code, out.toString(), err.toString());
    }

    public static JsonNode jsonOf(String arguments) throws IOException {
        return of(arguments + " --json").json();
    }

    public JsonNode json() throws IOException {
        assertThat(code).as(err).isZero();
        return new ObjectMapper()
                .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
                .readTree(out);
    }

    String sha256() throws IOException {
        assertThat(json().path("model_sha256").asText()).hasSize(64);
        return json().get("model_sha256").asText();
    }

    public void isRefused(String cause) {
        assertThat(code).as(err).isEqualTo(2);
        assertThat(err).contains(cause).doesNotContain("\tat ");
        assertThat(out).isEmpty();
    }
}
