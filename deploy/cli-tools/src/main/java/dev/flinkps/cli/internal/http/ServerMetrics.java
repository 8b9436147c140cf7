package dev.flinkps.cli.internal.http;

import dev.flinkps.cli.internal.served.ModelState;
import dev.flinkps.cli.internal.served.ServedModels;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.score.Features;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;

/** What a server counts, for Prometheus. Clients choose no label, so there are only so many series. With several models, a label tells them apart. */
final class ServerMetrics {
    /** One example in so many is checked for unknown values, since that takes as long as scoring it. */
    private static final int SAMPLED = 16;

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final ServedModels models;
    private final Counter requests;
    private final Counter instances;
    private final Counter sampled;
    private final Counter missing;
    private final Counter values;
    private final Counter unknown;
    private final Histogram seconds = Histogram.builder()
            .name("flinkps_request_seconds")
            .help("From a request's headers to its answer")
            .labelNames("route")
            .classicOnly()
            .classicExponentialUpperBounds(0.0001, 4, 9)
            .withoutExemplars()
            .register(registry);
    private final AtomicLong scored = new AtomicLong();

    ServerMetrics(ServedModels models) {
        this.models = models;
        requests = counter("requests", "Requests that were answered", "route", "status");
        instances = counter("instances", "Records that were scored", labels("model"));
        sampled = counter("sampled_records", "A sample of the scored records", labels("model"));
        missing = counter(
                "sampled_missing_values",
                "Those of them that lack a column which training nearly always had",
                labels("model", "column"));
        values = counter("sampled_values", "Names in a sample of the scored records", labels("model", "column"));
        unknown = counter(
                "sampled_unknown_values", "Those of them that the model has no row for", labels("model", "column"));
        age(
                "features",
                "How long ago the time is up to which the features have all events",
                state -> state.features().flatMap(Features::time));
        age("model", "How long ago the served version was cut", ModelState::cutAt);
        GaugeWithCallback.builder()
                .name("flinkps_model_ready")
                .help("1, with the version that is served")
                .labelNames(labels("model", "version"))
                .callback(gauge -> models.all().forEach(model -> {
                    Optional<String> version = model.current().map(ModelState::version);
                    gauge.call(version.isPresent() ? 1 : 0, labels(model.name(), version.orElse("")));
                }))
                .register(registry);
        CounterWithCallback.builder()
                .name("flinkps_model_problems")
                .help("How often a model or a version could not be read")
                .labelNames(labels("model"))
                .callback(counter ->
                        models.all().forEach(model -> counter.call((double) model.problems(), labels(model.name()))))
                .register(registry);
        CounterWithCallback.builder()
                .name("flinkps_catalogue_problems")
                .help("How often the catalogue, an item or the interactions could not be read")
                .callback(counter -> counter.call((double) models.problems().count()))
                .register(registry);
        GaugeWithCallback.builder()
                .name("flinkps_catalogue_items")
                .help("The items in the catalogue")
                .callback(gauge -> models.catalogue().ifPresent(items -> gauge.call(items.size())))
                .register(registry);
    }

    /** Names or values, of which the first is left out where there is only one model. */
    private String[] labels(String... ofModelFirst) {
        return models.all().size() > 1 ? ofModelFirst : Arrays.copyOfRange(ofModelFirst, 1, ofModelFirst.length);
    }

    private void age(String of, String help, Function<ModelState, Optional<Instant>> since) {
        GaugeWithCallback.builder()
                .name("flinkps_" + of + "_age_seconds")
                .help(help)
                .labelNames(labels("model"))
                .callback(gauge -> models.all()
                        .forEach(model -> model.current()
                                .flatMap(since)
                                .ifPresent(time -> gauge.call(
                                        (double) Math.max(0, System.currentTimeMillis() - time.toEpochMilli()) / 1000,
                                        labels(model.name())))))
                .register(registry);
    }

    private Counter counter(String name, String help, String... labels) {
        return Counter.builder()
                .name("flinkps_" + name)
                .help(help)
                .labelNames(labels)
                .withoutExemplars()
                .register(registry);
    }

    void onAnswer(String route, int status, long nanos) {
        requests.labelValues(route, String.valueOf(status)).inc();
        seconds.labelValues(route).observe((double) nanos / 1e9);
    }

    void onScored(ModelState model, List<SparseExample> examples) {
        instances.labelValues(labels(model.name())).inc(examples.size());
        for (int at = Math.floorMod(-scored.getAndAdd(examples.size()), SAMPLED); at < examples.size(); at += SAMPLED) {
            sample(model, examples.get(at));
        }
    }

    private void sample(ModelState model, SparseExample example) {
        sampled.labelValues(labels(model.name())).inc();
        List<RecordFormat.Field> fields = model.fields();
        BitSet present = new BitSet();
        for (int i = 0; i < example.size(); i++) {
            int field = example.field(i);
            if (field < fields.size() && fields.get(field).hasNames() && !present.get(field)) {
                String[] column = labels(model.name(), fields.get(field).name());
                values.labelValues(column).inc();
                unknown.labelValues(column)
                        .inc(
                                model.scorer()
                                                .predictor()
                                                .knows(
                                                        example,
                                                        i,
                                                        model.scorer().values())
                                        ? 0
                                        : 1);
            }
            present.set(field);
        }
        model.usualFields()
                .forEach(field -> missing.labelValues(
                                labels(model.name(), fields.get(field).name()))
                        .inc(present.get(field) ? 0 : 1));
    }

    Answer page() {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            PrometheusTextFormatWriter.create().write(text, registry.scrape());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Answer(200, PrometheusTextFormatWriter.CONTENT_TYPE, text.toByteArray(), "");
    }
}
