package dev.flinkps.ml.data;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArrivalSampleTest {
    @Test
    void theFirstReasonIsToldOnlyIfNothingCanBeRead() {
        List<String> warnings = new ArrayList<>();
        ArrivalSample sample = ArrivalSample.untilFirstExample();
        sample.warnIfUnreadable(warnings::add);
        sample.add(Arrival.of(new DeadLetter("clicks-0@0", "it is no JSON", "")));
        sample.add(Arrival.of(new DeadLetter("clicks-0@1", "it is too long", "")));
        sample.warnIfUnreadable(warnings::add);
        sample.add(new Arrival(RecordFormat.vowpalWabbit().parse("1 |f a").orElseThrow(), null, null, 0));
        sample.warnIfUnreadable(warnings::add);

        assertThat(warnings).singleElement().asString().endsWith("clicks-0@0: it is no JSON");
        assertThat(sample.hasReached(1)).isTrue();
    }
}
