package dev.flinkps.cli.internal.served;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.LiveModel;
import dev.flinkps.ml.internal.given.Require;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A model that a server follows under a name. */
public final class NamedModel {
    private final String name;
    final LiveModel live;
    private volatile @Nullable ModelState state;

    NamedModel(String name, LiveModel live) {
        this.name = name;
        this.live = live;
        // A model that cannot score fails now.
        var unused = current();
    }

    public String name() {
        return name;
    }

    /** It is the same object for as long as the model is the same. */
    @SuppressWarnings("ReferenceEquality") // A snapshot stays the same object.
    public Optional<ModelState> current() {
        ModelState known = state;
        LiveModel.Snapshot newest = live.current().orElse(null);
        return newest == null || (known != null && known.snapshot().values() == newest.values())
                ? Optional.ofNullable(known)
                : renew();
    }

    @SuppressWarnings("ReferenceEquality") // A snapshot stays the same object.
    private synchronized Optional<ModelState> renew() {
        LiveModel.Snapshot newest = live.current().orElseThrow();
        if (state == null || state.snapshot().values() != newest.values()) {
            state = new ModelState(name, newest, live);
        }
        return Optional.ofNullable(state);
    }

    /** Throws {@link NotReady} unless it can score. */
    public ModelState ready() {
        try {
            ModelState now = current().orElseThrow(() -> new BadInputException("No version has been published yet."));
            Require.that(
                    now.features().stream().allMatch(features -> features.time().isPresent()),
                    "The model's features are missing, or have not been published yet.");
            return now;
        } catch (BadInputException e) {
            throw new NotReady(String.valueOf(e.getMessage()));
        }
    }

    /** How often a model, a version or a lookup table could not be read. */
    public long problems() {
        return live.problems();
    }
}
