package dev.flinkps.ml.stage;

import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** Two towers. Each row says that a user has had an item, unless the table has a label's column and that is 0 or less. */
public final class TwoTower extends SparseEstimator<TwoTower, TwoTowerModel> implements TowerParams<TwoTower> {
    private static final long serialVersionUID = 1L;

    public TwoTower() {
        super(TwoTowerModel::new);
    }

    public static TwoTower load(StreamTableEnvironment tables, String path) throws IOException {
        return loadParams(new TwoTower(), path);
    }
}
