package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.settings.InputSettings.DIRECTORIES;
import static dev.flinkps.ml.settings.InputSettings.WARM_START;
import static dev.flinkps.ml.settings.OutputSettings.OUTPUT;
import static dev.flinkps.ml.settings.PublishSettings.PUBLISH;

import dev.flinkps.flink.Forgetting;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.spec.Spec;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The directories of a run: that of its saved model, and that of its versions. */
public final class Directories {
    private Directories() {}

    static List<String> of(Spec spec) {
        return Stream.concat(
                        spec.find(OUTPUT).stream(),
                        spec.get(PUBLISH).stream().filter(place -> !KafkaTopic.isNamedBy(place)))
                .map(Directories::nameOf)
                .toList();
    }

    /** One spelling for each. */
    public static String nameOf(String directory) {
        return Locations.absolute(directory).replaceFirst("(?<=[^/])/+$", "");
    }

    /** The names of the lookup tables that a model with this spec has beside its versions, or beside itself when it is saved. */
    public static List<String> lookupsOf(Spec model, boolean isSaved) {
        return SideTables.namesOf(model)
                .map(name -> isSaved ? name : name.substring(0, name.indexOf('-')))
                .toList();
    }

    /** An id stays forgotten in a run that goes on elsewhere, from a savepoint or a model that may be older than the request. */
    static void carryOverForgotten(Recipe recipe) throws IOException {
        Spec spec = recipe.spec();
        List<String> own = of(spec);
        List<String> sources = Stream.of(
                        own,
                        spec.find(WARM_START).stream().toList(),
                        recipe.isRestore() ? recipe.origin().spec().get(DIRECTORIES) : List.<String>of())
                .flatMap(List::stream)
                .distinct()
                .toList();
        for (String from : sources) {
            for (String to : own) {
                Forgetting.carryOver(
                        from,
                        to,
                        lookupsOf(
                                spec, spec.find(OUTPUT).map(Directories::nameOf).equals(Optional.of(to))));
            }
        }
    }
}
