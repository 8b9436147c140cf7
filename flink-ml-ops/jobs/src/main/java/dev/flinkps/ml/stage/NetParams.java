package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.IntArrayParam;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;

/** The parameters of a model with hidden layers. */
public interface NetParams<T> extends FieldParams<T> {
    Param<Integer[]> HIDDEN = new IntArrayParam(
            "hidden", "The sizes of the hidden layers.", new Integer[] {128, 64}, ParamValidators.nonEmptyArray());

    default Integer[] getHidden() {
        return get(HIDDEN);
    }

    default T setHidden(Integer... value) {
        return set(HIDDEN, value);
    }
}
