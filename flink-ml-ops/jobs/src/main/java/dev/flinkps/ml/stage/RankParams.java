package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.IntParam;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;
import org.apache.flink.ml.param.WithParams;

/** The parameters of a model with factors. */
public interface RankParams<T> extends WithParams<T> {
    Param<Integer> RANK = new IntParam("rank", "The factors in each row.", 16, ParamValidators.inRange(1, 1024));

    default int getRank() {
        return get(RANK);
    }

    default T setRank(int value) {
        return set(RANK, value);
    }
}
