package dev.flinkps.ml.stage;

import dev.flinkps.ml.learn.ModelKind;
import java.io.IOException;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/** What {@link TwoTower} fits. */
public final class TwoTowerModel extends SparseModel<TwoTowerModel> implements TowerParams<TwoTowerModel> {
    private static final long serialVersionUID = 1L;

    public TwoTowerModel() {
        super(ModelKind.TWO_TOWER);
    }

    public static TwoTowerModel load(StreamTableEnvironment tables, String path) throws IOException {
        return load(new TwoTowerModel(), tables, path);
    }
}
