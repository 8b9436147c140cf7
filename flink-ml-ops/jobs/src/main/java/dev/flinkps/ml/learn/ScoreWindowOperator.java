package dev.flinkps.ml.learn;

import static java.util.Objects.requireNonNull;

import dev.flinkps.ml.internal.quality.Quality;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.SimpleAccumulator;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;

/** The task behind a {@link ScoreHistory}. */
final class ScoreWindowOperator extends AbstractStreamOperator<Void>
        implements OneInputStreamOperator<ScoredBatch, Void> {
    private static final long serialVersionUID = 1L;
    private static final int MAX_POINTS = 512;

    /** Shows the latest array. It is public because Flink's client creates it. */
    public static final class Latest implements SimpleAccumulator<double[]> {
        private static final long serialVersionUID = 1L;
        private final AtomicReference<double[]> value = new AtomicReference<>(new double[0]);

        @Override
        public void add(double[] next) {
            value.set(next);
        }

        @Override
        public double[] getLocalValue() {
            return requireNonNull(value.get());
        }

        @Override
        public void resetLocal() {
            add(new double[0]);
        }

        @Override
        public void merge(Accumulator<double[], double[]> other) {
            add(other.getLocalValue());
        }

        @Override
        public Latest clone() {
            Latest copy = new Latest();
            copy.add(getLocalValue());
            return copy;
        }
    }

    private final String name;
    private final int window;
    private final Latest shown = new Latest();
    private final Latest shownRates = new Latest();
    private final ScoredBatch.Builder open = new ScoredBatch.Builder();
    private transient @Nullable List<ScoreWindow> points;
    private transient @Nullable ListState<double[]> pointState;
    private transient @Nullable ListState<double[]> rateState;
    private transient @Nullable ListState<ScoredBatch> openState;
    private transient volatile @Nullable ScoreWindow latest;
    private volatile RateWindow latestRate = new RateWindow(0, 0, Double.NaN, Double.NaN);
    private final double negativeRate;

    ScoreWindowOperator(String name, int window, double negativeRate) {
        this.negativeRate = negativeRate;
        this.name = name;
        this.window = window;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        pointState = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("points v1", TypeInformation.of(double[].class)));
        openState = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("open window", TypeInformation.of(ScoredBatch.class)));
        List<ScoreWindow> restored = new ArrayList<>();
        pointState.get().forEach(flat -> restored.addAll(ScoreWindow.unflatten(flat)));
        points = restored;
        shown.add(ScoreWindow.flatten(restored));
        rateState = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("rates v1", TypeInformation.of(double[].class)));
        rateState.get().forEach(shownRates::add);
        openState.get().forEach(this::add);
        getRuntimeContext().addAccumulator(name + ScoreHistory.RATES, shownRates);
        getRuntimeContext().addAccumulator(name, shown);
        gauge("loss", ScoreWindow::loss);
        gauge("auc", ScoreWindow::auc);
        gauge("accuracy", ScoreWindow::accuracy);
        getMetricGroup().addGroup("ps").gauge("meanPrediction", () -> latestRate.predicted());
        getMetricGroup().addGroup("ps").gauge("meanLabel", () -> latestRate.actual());
        getMetricGroup().addGroup("ps").gauge("predictedOverActual", () -> {
            RateWindow rate = latestRate;
            return rate.predicted() / rate.actual();
        });
    }

    private void gauge(String metric, ToDoubleFunction<ScoreWindow> field) {
        getMetricGroup()
                .addGroup("ps")
                .gauge(
                        metric,
                        () -> Optional.ofNullable(latest)
                                .map(field::applyAsDouble)
                                .orElse(Double.NaN));
    }

    @Override
    public void processElement(StreamRecord<ScoredBatch> record) {
        add(record.getValue());
    }

    private void add(ScoredBatch batch) {
        for (int i = 0; i < batch.size(); i++) {
            if (!Float.isNaN(batch.label(i))) {
                open.add(batch, i);
                if (open.size() >= window) {
                    closeWindow();
                }
            }
        }
    }

    private void closeWindow() {
        ScoredBatch batch = open.build();
        RateSums rates = new RateSums(shownRates.getLocalValue());
        latestRate = rates.addWindow(batch, negativeRate);
        shownRates.add(rates.stored());
        Quality scores = new Quality();
        for (int i = 0; i < batch.size(); i++) {
            scores.add(batch.margin(i), batch.label(i), batch.loss(i), batch.hit(i));
        }
        List<ScoreWindow> all = requireNonNull(points);
        long before = all.isEmpty() ? 0 : all.get(all.size() - 1).examples();
        ScoreWindow next = new ScoreWindow(
                before + open.size(),
                System.currentTimeMillis(),
                open.size(),
                scores.loss(),
                scores.auc(),
                scores.accuracy());
        latest = next;
        open.clear();
        // The last point fills up to the size of the first, so that all are equally smooth.
        if (all.size() > 1 && all.get(all.size() - 1).size() < all.get(0).size()) {
            next = all.remove(all.size() - 1).then(next);
        }
        if (all.size() == MAX_POINTS) {
            List<ScoreWindow> halved = IntStream.range(0, MAX_POINTS / 2)
                    .mapToObj(i -> all.get(2 * i).then(all.get(2 * i + 1)))
                    .toList();
            all.clear();
            all.addAll(halved);
        }
        all.add(next);
        shown.add(ScoreWindow.flatten(all));
    }

    @Override
    public void finish() {
        if (open.size() > 0) {
            closeWindow();
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        requireNonNull(pointState).update(List.<double[]>of(shown.getLocalValue()));
        requireNonNull(rateState).update(List.<double[]>of(shownRates.getLocalValue()));
        requireNonNull(openState).update(List.of(open.build()));
    }
}
