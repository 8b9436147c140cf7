package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.IntParam;
import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;

/** The parameters of softmax regression. */
public interface ClassParams<T> extends ProbabilityParams<T> {
    Param<Integer> NUM_CLASSES =
            new IntParam("numClasses", "Labels are from 0 to one less than this.", 2, ParamValidators.inRange(2, 1000));

    default int getNumClasses() {
        return get(NUM_CLASSES);
    }

    default T setNumClasses(int value) {
        return set(NUM_CLASSES, value);
    }
}
