package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * What a request gets.
 *
 * @param version that of the model which has answered, or empty
 */
public record Answer(int status, String type, byte[] body, String version) {
    static final ObjectMapper JSON = new ObjectMapper();

    public static Answer of(int status, ObjectNode body, String version) {
        try {
            return new Answer(status, "application/json", JSON.writeValueAsBytes(body), version);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Answer error(int status, String message) {
        return of(status, JSON.createObjectNode().put("error", message), "");
    }
}
