package dev.flinkps.examples;

import dev.flinkps.ml.score.RecordScorer;
import java.io.IOException;
import java.nio.file.Path;

/** Scores without Flink. Its arguments are a model's directory and a record. */
public final class ScoreRecord {
    private ScoreRecord() {}

    public static void main(String[] args) throws IOException {
        System.out.println(RecordScorer.open(Path.of(args[0])).score(args[1]));
    }
}
