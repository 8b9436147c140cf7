package dev.flinkps.examples;

import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.ParameterServer;
import dev.flinkps.flink.Training;
import dev.flinkps.ml.data.EventFeed;
import dev.flinkps.ml.data.RecordFormat;
import dev.flinkps.ml.labels.JoinedStream;
import dev.flinkps.ml.labels.LabelJoin;
import dev.flinkps.ml.learn.Learner;
import dev.flinkps.ml.learn.ModelKind;
import dev.flinkps.ml.learn.ScoredBatch;
import java.io.IOException;
import java.time.Duration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Learns from impressions on one topic, and their clicks on another. */
public final class LearnLateClicks {
    private static final Learner LEARNER = Learner.of(ModelKind.LOGISTIC);

    private LearnLateClicks() {}

    static Training<ScoredBatch> train(StreamExecutionEnvironment env, KafkaTopic impressions, KafkaTopic clicks)
            throws IOException {
        RecordFormat format = RecordFormat.jsonLines().with("id", "id").with("ignore", "time");
        EventFeed shown =
                EventFeed.ofTopic(impressions, format).withTime("time").withSchema(System.err::println);
        EventFeed clicked = EventFeed.ofTopic(clicks, RecordFormat.jsonLines().with("id", "id"))
                .withTime("time");
        JoinedStream joined =
                LabelJoin.within(Duration.ofMinutes(30)).keepingNegatives(0.1).join(env, "clicks", shown, clicked);
        return ParameterServer.on(joined.stream().examples())
                .properties(shown.format().properties())
                .run(LEARNER.withNegativeRate(0.1).plan());
    }
}
