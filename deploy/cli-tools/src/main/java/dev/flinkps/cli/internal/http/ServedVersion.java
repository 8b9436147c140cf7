package dev.flinkps.cli.internal.http;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.flinkps.cli.internal.served.ModelState;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.learn.Predictor;
import dev.flinkps.table.ParameterTable;
import java.io.IOException;
import java.util.List;

/** One state of a model, as requests see it. */
final class ServedVersion {
    /** What a feature takes beside its row. */
    private static final int BYTES_PER_KEY = 48;

    final ModelState state;
    final InputColumns columns;

    /** One for each of several heads, or the only one. */
    final List<Output> outputs;

    final long bytesPerFeature;

    ServedVersion(ModelState state) {
        this.state = state;
        Predictor predictor = state.scorer().predictor();
        columns = new InputColumns(state.scorer());
        outputs = predictor.byHead().stream()
                .map(head ->
                        new Output(predictor.hasSeveralHeads() ? head.heads().get(0) : "predictions", head))
                .toList();
        bytesPerFeature = BYTES_PER_KEY
                + (long) Float.BYTES
                        * predictor.tables().stream()
                                .filter(table -> table.shape().isEmpty())
                                .mapToInt(ParameterTable::width)
                                .max()
                                .orElseThrow();
    }

    /** What a head predicts, as answers spell it. */
    record Output(String name, Predictor head) {
        private boolean hasNames() {
            return head.kind().hasManyClasses() && !head.classes().isEmpty();
        }

        /** Picks the word for text, for a whole number or for a fraction. */
        String type(String text, String whole, String fraction) {
            return hasNames() ? text : head.kind().hasHingeLoss() ? whole : fraction;
        }

        void write(float score, JsonGenerator reply) throws IOException {
            if (hasNames()) {
                reply.writeString(head.classes().get((int) score));
            } else if (head.kind().hasHingeLoss()) {
                reply.writeNumber((int) score);
            } else {
                reply.writeNumber(score);
            }
        }
    }

    /** Counts an example against the request's limits. */
    SparseExample counted(SparseExample example, Budget.Account account) {
        account.addInstance(example.size(), bytesPerFeature * example.size());
        return example;
    }

    void describe(ObjectNode status) {
        Predictor predictor = state.scorer().predictor();
        status.put("model", predictor.model().id());
        if (outputs.size() > 1) {
            predictor.heads().forEach(status.putArray("heads")::add);
        }
        state.scorer().columns().forEach(status.putArray("columns")::add);
        status.putArray("model_version_status")
                .addObject()
                .put("version", state.version())
                .put("state", "AVAILABLE")
                .putObject("status")
                .put("error_code", "OK")
                .put("error_message", "");
    }

    /** Describes {@code :predict} as TensorFlow Serving describes a signature. */
    void describeSignature(ObjectNode metadata) {
        metadata.putObject("model_spec")
                .put("name", state.name())
                .put("signature_name", "")
                .put("version", state.version());
        ObjectNode signature = metadata.putObject("metadata")
                .putObject("signature_def")
                .putObject("signature_def")
                .putObject("serving_default");
        columns.describe(signature.putObject("inputs"));
        ObjectNode tensors = signature.putObject("outputs");
        outputs.forEach(output ->
                InputColumns.addTensor(tensors, output.name, output.type("DT_STRING", "DT_INT32", "DT_FLOAT"), 1));
        signature.put("method_name", "tensorflow/serving/predict");
    }

    /** Describes the model as the V2 protocol does. */
    void describeTensors(ObjectNode metadata) {
        metadata.put("name", state.name())
                .put("platform", "flink-ps")
                .putArray("versions")
                .add(state.version());
        columns.describe(metadata.putArray("inputs"));
        ArrayNode tensors = metadata.putArray("outputs");
        outputs.forEach(output -> tensors.addObject()
                .put("name", output.name)
                .put("datatype", output.type("BYTES", "INT32", "FP32"))
                .putArray("shape")
                .add(-1));
    }
}
