package dev.flinkps.internal.model;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.folder.Forgotten;
import dev.flinkps.internal.hash.KeyHash;
import it.unimi.dsi.fastutil.longs.LongSet;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Erases {@link Forgotten} rows from a saved model. Readers see the model with them or without, and nothing between. */
public final class ModelErasure {
    private static final int ATTEMPTS = 3;

    private ModelErasure() {}

    /** Returns how many rows it had. A job may replace the model meanwhile, which is then the one that loses them. */
    public static long from(Folder folder) throws IOException {
        Forgotten forgotten = Forgotten.in(folder);
        for (int attempt = 1; forgotten.requests() > 0 && folder.exists(Manifest.FILE); attempt++) {
            Manifest manifest = Manifest.read(folder);
            try {
                return from(folder, manifest, forgotten);
            } catch (IOException | BadInputException e) {
                if (attempt == ATTEMPTS || Manifest.read(folder).equals(manifest)) {
                    throw e;
                }
            }
        }
        return 0;
    }

    private static long from(Folder folder, Manifest manifest, Forgotten forgotten) throws IOException {
        List<Manifest.Table> tables = new ArrayList<>();
        List<String> outdated = new ArrayList<>();
        for (Manifest.Table table : manifest.tables()) {
            List<Manifest.Part> parts = new ArrayList<>();
            for (Manifest.Part part : table.parts()) {
                LongSet keys = forgotten.keysOf(table.name());
                boolean hasAny = hasAny(folder, table, part, keys);
                parts.addAll(hasAny ? without(folder, table, part, keys) : List.of(part));
                outdated.addAll(hasAny ? List.of(part.file()) : List.of());
            }
            tables.add(new Manifest.Table(
                    table.name(), table.width(), table.slots(), table.optimizer(), table.tensorShape(), parts));
        }
        if (outdated.isEmpty()) {
            return 0;
        }
        ModelDigest digest = new ModelDigest();
        for (Manifest.Table table : tables) {
            PartReader.forEachInKeyOrder(folder, table, digest.table(table.name(), table.width(), table.rows()));
        }
        byte[] content = Manifest.of(
                        manifest.run(), digest.finish(), manifest.properties(), manifest.progress(), tables)
                .encode();
        if (!Manifest.read(folder).equals(manifest)) {
            throw new IOException("The model in " + folder.location() + " keeps being replaced.");
        }
        folder.replace(Manifest.FILE, content);
        for (String file : outdated) {
            folder.delete(file);
        }
        return rowsOf(manifest.tables()) - rowsOf(tables);
    }

    private static long rowsOf(List<Manifest.Table> tables) {
        return tables.stream().mapToLong(Manifest.Table::rows).sum();
    }

    private static boolean hasAny(Folder folder, Manifest.Table table, Manifest.Part part, LongSet keys)
            throws IOException {
        if (keys.longStream()
                .map(KeyHash::of)
                .noneMatch(hash -> hash >= part.lowestHash() && hash <= part.highestHash())) {
            return false;
        }
        for (PartReader rows = new PartReader(folder, table.shape(), part, false); rows.advance(); ) {
            if (keys.contains(rows.key())) {
                return true;
            }
        }
        return false;
    }

    private static List<Manifest.Part> without(Folder folder, Manifest.Table table, Manifest.Part part, LongSet keys)
            throws IOException {
        PartWriter kept = new PartWriter(folder, table.shape(), Integer.MAX_VALUE);
        for (PartReader rows = new PartReader(folder, table.shape(), part, true); rows.advance(); ) {
            if (!keys.contains(rows.key())) {
                kept.visit(rows.key(), rows.cells());
            }
        }
        return kept.finish().parts();
    }
}
