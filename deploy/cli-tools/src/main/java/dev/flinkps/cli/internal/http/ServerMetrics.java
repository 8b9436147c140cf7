package dev.flinkps.cli.internal.http;

import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.data.SparseExample;
import dev.flinkps.ml.score.RecordScorer;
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
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** What a model's server counts, for Prometheus. Clients choose no label, so there are only so many series. */
final class ServerMetrics {
    /** One example in so many is checked for unknown values, since that takes as long as scoring it. */
    private static final int SAMPLED = 16;

    private final PrometheusRegistry registry = new PrometheusRegistry();
    private final Counter requests = counter("requests", "Requests that were answered", "route", "status");
    private final Counter instances = counter("instances", "Records that were scored");
    private final Counter values = counter("sampled_values", "Names in a sample of the scored records", "column");
    private final Counter unknown =
            counter("sampled_unknown_values", "Those of them that the model has no row for", "column");
    private final Histogram seconds = Histogram.builder()
            .name("flinkps_request_seconds")
            .help("From a request's headers to its answer")
            .labelNames("route")
            .classicOnly()
            .classicExponentialUpperBounds(0.0001, 4, 9)
            .withoutExemplars()
            .register(registry);
    private final AtomicLong scored = new AtomicLong();

    ServerMetrics(LiveModel model, Supplier<Optional<Instant>> timeOfFeatures) {
        GaugeWithCallback.builder()
                .name("flinkps_features_age_seconds")
                .help("How long ago the time is up to which the features have all events")
                .callback(gauge -> timeOfFeatures
                        .get()
                        .ifPresent(time -> gauge.call(
                                (double) Math.max(0, System.currentTimeMillis() - time.toEpochMilli()) / 1000)))
                .register(registry);
        GaugeWithCallback.builder()
                .name("flinkps_model_ready")
                .help("1, with the version that is served")
                .labelNames("version")
                .callback(gauge -> model.current()
                        .ifPresentOrElse(current -> gauge.call(1, current.version()), () -> gauge.call(0, "")))
                .register(registry);
        CounterWithCallback.builder()
                .name("flinkps_model_problems")
                .help("How often a model or a version could not be read")
                .callback(counter -> counter.call((double) model.problems()))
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

    void onScored(List<SparseExample> examples, RecordScorer scorer, List<RecordFormat.Field> fields) {
        instances.inc(examples.size());
        for (int at = Math.floorMod(-scored.getAndAdd(examples.size()), SAMPLED); at < examples.size(); at += SAMPLED) {
            SparseExample example = examples.get(at);
            for (int i = 0; i < example.size(); i++) {
                int field = example.field(i);
                if (field < fields.size()
                        && fields.get(field).hasNames()
                        && (i == 0 || example.field(i - 1) != field)) {
                    values.labelValues(fields.get(field).name()).inc();
                    unknown.labelValues(fields.get(field).name())
                            .inc(scorer.predictor().knows(example, i, scorer.values()) ? 0 : 1);
                }
            }
        }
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
