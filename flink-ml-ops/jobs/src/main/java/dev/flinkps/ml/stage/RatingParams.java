package dev.flinkps.ml.stage;

import org.apache.flink.ml.param.Param;
import org.apache.flink.ml.param.ParamValidators;
import org.apache.flink.ml.param.StringParam;

/** The parameters of matrix factorization, whose label is the rating. */
public interface RatingParams<T> extends PredictionParams<T>, RankParams<T> {
    Param<String> USER_COL =
            new StringParam("userCol", "The column of users, as numbers or names.", "user", ParamValidators.notNull());

    Param<String> ITEM_COL =
            new StringParam("itemCol", "The column of items, as numbers or names.", "item", ParamValidators.notNull());

    default String getUserCol() {
        return get(USER_COL);
    }

    default T setUserCol(String value) {
        return set(USER_COL, value);
    }

    default String getItemCol() {
        return get(ITEM_COL);
    }

    default T setItemCol(String value) {
        return set(ITEM_COL, value);
    }
}
