package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static dev.flinkps.ml.settings.PublishSettings.PUBLISH;
import static dev.flinkps.ml.spec.ColumnSettings.FEATURES_ID;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Lookups;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.internal.input.Places;
import dev.flinkps.ml.internal.retrieve.NamedItem;
import dev.flinkps.ml.score.Features;
import dev.flinkps.ml.spec.Spec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The places of a lookup table that lies beside a job's versions and beside its saved model. */
final class SideTables {
    private SideTables() {}

    /** In each destination of the spec. */
    static List<FeatureStream.Place> published(Spec spec, String name, Map<String, String> properties)
            throws InterruptedException {
        List<FeatureStream.Place> places = new ArrayList<>();
        for (String place : spec.get(PUBLISH)) {
            if (KafkaTopic.isNamedBy(place)) {
                KafkaTopic topic = Places.topic(spec, place + "-" + name);
                topic.createIfMissing();
                places.add(() -> Lookups.writer(topic, properties));
            } else {
                String folder = Locations.absolute(place) + "/" + name;
                places.add(() -> Lookups.writer(folder, properties));
            }
        }
        return places;
    }

    static Optional<FeatureStream.Place> saved(Spec spec, String name, Map<String, String> properties) {
        return spec.find(OUTPUT).map(output -> {
            String folder = Locations.absolute(output) + "/" + name;
            return () -> Lookups.writer(folder, properties);
        });
    }

    /** The names of those that a saved model with this spec has. */
    static Stream<String> namesOf(Spec model) {
        return Stream.concat(
                model.find(FEATURES_ID).map(id -> Features.savedAs(model)).stream(),
                model.find(NamedItem.ITEMS_ID).map(id -> NamedItem.savedAs(model)).stream());
    }
}
