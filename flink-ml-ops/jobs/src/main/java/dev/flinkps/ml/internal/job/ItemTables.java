package dev.flinkps.ml.internal.job;

import static dev.flinkps.ml.learn.ModelSettings.MODEL;
import static dev.flinkps.ml.settings.InputSettings.WARM_START;
import static dev.flinkps.ml.settings.InputSettings.WARM_START_VERSION;
import static java.util.Objects.requireNonNull;

import dev.flinkps.flink.Lookups;
import dev.flinkps.flink.io.Locations;
import dev.flinkps.ml.internal.features.FeatureStream;
import dev.flinkps.ml.internal.items.ItemNames;
import dev.flinkps.ml.internal.retrieve.NamedItem;
import dev.flinkps.ml.spec.Spec;
import dev.flinkps.publish.LookupWriter;
import dev.flinkps.table.Keys;
import it.unimi.dsi.fastutil.longs.Long2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectMap;
import java.io.IOException;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gives a model that recommends the names of its items. */
final class ItemTables {
    private ItemTables() {}

    /** The table is named after what it is made of, so that it replaces none of another model. */
    static Spec withId(Spec spec, String data) throws IOException {
        return spec.get(MODEL).recommends()
                ? spec.with(
                        NamedItem.ITEMS_ID,
                        HexFormat.of().toHexDigits(Keys.of(data + Objects.requireNonNullElse(seedOf(spec), ""))))
                : spec;
    }

    /** The folder with the items of the spec's warm start, if that has any. */
    private static @Nullable String seedOf(Spec spec) throws IOException {
        if (!spec.has(WARM_START)) {
            return null;
        }
        String location = Locations.absolute(spec.get(WARM_START));
        return Inheritance.modelOf(spec)
                .map(Spec::ofModel)
                .filter(model -> model.has(NamedItem.ITEMS_ID))
                .map(model -> location + "/"
                        + (spec.has(WARM_START_VERSION) ? NamedItem.PUBLISHED : NamedItem.savedAs(model)))
                .orElse(null);
    }

    /** To be called once the places are known to be this run's. The items of files are written now, so no model is ever without them. */
    static void addTo(Recipe recipe, StreamInput.@Nullable Opened input) throws IOException, InterruptedException {
        Spec spec = recipe.spec();
        if (!spec.has(NamedItem.ITEMS_ID)) {
            return;
        }
        FeatureStream.Tables tables = new FeatureStream.Tables(
                seedOf(spec),
                SideTables.published(spec, NamedItem.PUBLISHED, Map.of()),
                SideTables.saved(spec, NamedItem.savedAs(spec), Map.of()).orElse(null),
                Directories.of(spec));
        if (input != null) {
            ItemNames.addTo(input.stream().examples(), recipe.format(), tables);
            return;
        }
        Long2ObjectMap<byte[]> rows = new Long2ObjectLinkedOpenHashMap<>();
        NamedItem.Finder finder = new NamedItem.Finder(recipe.format());
        // Training reports the bad lines.
        var unused = requireNonNull(recipe.files())
                .skippingBadLines()
                .mapBatches(
                        batch -> batch.stream()
                                .map(finder::itemIn)
                                .filter(Objects::nonNull)
                                .toList(),
                        items -> items.forEach(item -> rows.computeIfAbsent(item.key(), key -> item.encode())));
        if (tables.seed() != null) {
            NamedItem.forEachIn(
                    Lookups.open(tables.seed()), item -> rows.computeIfAbsent(item.key(), key -> item.encode()));
        }
        for (FeatureStream.Place place : Stream.concat(Stream.ofNullable(tables.saved()), tables.published().stream())
                .toList()) {
            try (LookupWriter table = place.open()) {
                for (Long2ObjectMap.Entry<byte[]> row : rows.long2ObjectEntrySet()) {
                    table.put(row.getLongKey(), row.getValue());
                }
                table.complete();
            }
        }
    }
}
