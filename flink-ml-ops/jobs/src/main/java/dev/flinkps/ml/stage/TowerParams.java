package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;
import org.apache.flink.ml.param.StringArrayParam;

/** The parameters of two towers. */
public interface TowerParams<T> extends RatingParams<T>, CategoryParams<T> {
    Param<String[]> USER_FEATURE_COLS = new StringArrayParam(
            "userFeatureCols", "Further columns that describe the user.", new String[0], ParamValidators.notNull());

    Param<String[]> ITEM_FEATURE_COLS = new StringArrayParam(
            "itemFeatureCols", "Further columns that describe the item.", new String[0], ParamValidators.notNull());

    default String[] getUserFeatureCols() {
        return get(USER_FEATURE_COLS);
    }

    default T setUserFeatureCols(String... value) {
        return set(USER_FEATURE_COLS, value);
    }

    default String[] getItemFeatureCols() {
        return get(ITEM_FEATURE_COLS);
    }

    default T setItemFeatureCols(String... value) {
        return set(ITEM_FEATURE_COLS, value);
    }
}
