package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.IntParam;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;

/** The parameters of DCN. */
public interface CrossParams<T> extends NetParams<T> {
    Param<Integer> CROSS_LAYERS =
            new IntParam("crossLayers", "The number of cross layers.", 2, ParamValidators.inRange(1, 8));

    default int getCrossLayers() {
        return get(CROSS_LAYERS);
    }

    default T setCrossLayers(int value) {
        return set(CROSS_LAYERS, value);
    }
}
