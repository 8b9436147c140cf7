package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.flinkps.cli.internal.served.ModelState;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The model that has answered for an instance, and the one that has ranked its items, if any has. */
record Author(String model, String version, Optional<ModelState> ranker) {
    static Author of(ModelState state) {
        return new Author(state.name(), state.version(), Optional.empty());
    }

    void write(JsonGenerator reply) throws IOException {
        reply.writeStringField("model_name", model);
        reply.writeStringField("model_version", version);
        if (ranker.isPresent()) {
            reply.writeStringField("ranker_name", ranker.get().name());
            reply.writeStringField("ranker_version", ranker.get().version());
        }
    }

    /** The one that has answered all instances, if one has. */
    static Optional<Author> ofAll(List<Author> byInstance, Author asked) {
        List<Author> different = byInstance.stream().distinct().toList();
        return different.size() > 1 ? Optional.empty() : Optional.of(different.isEmpty() ? asked : different.get(0));
    }

    static void writeEach(List<Author> byInstance, JsonGenerator reply) throws IOException {
        reply.writeArrayFieldStart("answered_by");
        for (Author author : byInstance) {
            reply.writeStartObject();
            author.write(reply);
            reply.writeEndObject();
        }
        reply.writeEndArray();
    }
}
