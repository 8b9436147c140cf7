package dev.flinkps.statefun;

import dev.flinkps.data.BadInputException;
import dev.flinkps.internal.check.Check;
import dev.flinkps.internal.tables.TableRules;
import dev.flinkps.publish.Scorer;
import dev.flinkps.table.ParameterTable;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.statefun.sdk.java.StatefulFunctions;
import org.apache.flink.statefun.sdk.java.TypeName;
import org.apache.flink.statefun.sdk.java.types.Type;

/**
 * The remote Stateful Functions of the namespace {@code flinkps}. Requests and replies are JSON, so that functions in any
 * language can use them. Immutable: each setting returns new functions.
 */
public final class ParameterFunctions {
    /** Answers pushes and pulls. Requests to one id are carried out in order. */
    public static final TypeName STORE = TypeName.typeNameOf("flinkps", "store");

    /** Answers with a prediction from the published version that the shards hold. */
    public static final TypeName PREDICT = TypeName.typeNameOf("flinkps", "predict");

    /** A request's JSON. StateFun's string type is accepted, too. */
    public static final Type<byte[]> REQUEST = Wire.bytesType("request");

    /** A reply's JSON. */
    public static final Type<byte[]> REPLY = Wire.bytesType("reply");

    private final Settings settings;

    private ParameterFunctions(Settings settings) {
        this.settings = settings;
    }

    /** With these tables to push to and pull from, of which there may be none, on 64 shards. */
    public static ParameterFunctions of(ParameterTable... tables) {
        for (ParameterTable table : tables) {
            TableRules.requirePushedWhole(table);
            Check.that(
                    table.sightingsToAdmit() == 1
                            && table.idleSeconds() == 0
                            && table.shape().isEmpty(),
                    "table " + table.name() + " is a tensor, or admits or evicts keys, which functions cannot");
        }
        return new ParameterFunctions(new Settings(
                tables.length == 0 ? List.of() : TableRules.listed(tables), 64, 0, properties -> (record, model) -> {
                    throw new BadInputException("This function server has no scorer.");
                }));
    }

    /** Each holds up to 4 MiB, all of which travels with each call. Stored state depends on it: another count starts empty. */
    public ParameterFunctions withShards(int shards) {
        return new ParameterFunctions(new Settings(
                settings.tables(),
                Check.between("the number of shards", shards, 1, 65_536),
                settings.seed(),
                settings.scorers()));
    }

    /** Seeds the initial values of the rows, as in a Flink job. */
    public ParameterFunctions withSeed(long seed) {
        return new ParameterFunctions(new Settings(settings.tables(), settings.shards(), seed, settings.scorers()));
    }

    /**
     * Turns a request's {@code record} into a prediction that Jackson can write. Several threads call the scorer.
     *
     * @param scorers gives the scorer for the served version's properties, such as a table's schema, which are empty before the
     *     first version. It throws a {@link BadInputException} for a version that is not to be served
     */
    public ParameterFunctions withScorers(Function<Map<String, String>, Scorer<String, ?>> scorers) {
        return new ParameterFunctions(new Settings(settings.tables(), settings.shards(), settings.seed(), scorers));
    }

    /** The functions, to which you may add your own. */
    public StatefulFunctions functions() {
        return new StatefulFunctions()
                .withStatefulFunction(Wire.spec(STORE, new StoreFunction(settings)))
                .withStatefulFunction(Wire.spec(PREDICT, new PredictFunction(settings)))
                .withStatefulFunction(Wire.spec(Wire.VERSIONS, new VersionsFunction(settings)))
                .withStatefulFunction(Wire.spec(Wire.STORE_SHARD, new StoreShard(settings)))
                .withStatefulFunction(Wire.spec(Wire.VERSION_SHARD, new VersionShard()));
    }
}
