package dev.flinkps.ml.internal.roll;

import dev.flinkps.ml.internal.parser.Format;
import dev.flinkps.ml.internal.reader.InputFiles;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;

/**
 * Files whose records are events.
 *
 * @param feeds the labels of each head that has a window among the rules
 */
public record EventLog(InputFiles files, Format format, boolean skipsBadLines, IdRules rules, List<LabelFeed> feeds)
        implements Serializable {
    /** Labels that have an end. */
    public interface LabelFeed {
        void forEach(LabelVisitor visitor) throws IOException;
    }

    /** Hears a label of a feed. */
    public interface LabelVisitor {
        void visit(String id, float value, long time) throws IOException;
    }
}
