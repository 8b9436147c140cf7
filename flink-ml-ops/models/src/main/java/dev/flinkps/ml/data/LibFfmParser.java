package dev.flinkps.ml.data;

import dev.flinkps.ml.internal.text.BadLine;
import dev.flinkps.ml.internal.text.Blanks;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads libffm's lines, {@code label field:index:value ...}. The index is the key. */
final class LibFfmParser implements RecordParser {
    private static final Pattern FEATURE = Pattern.compile("([0-9]++):([+-]?+[0-9]++):([^:]++)");
    private static final int SAFE_FIELD_DIGITS = 9;
    private static final int SAFE_KEY_DIGITS = 18;

    private final LineLabels labels;
    private final LineNumbers numbers = new LineNumbers();
    private final FieldedFeatures features = new FieldedFeatures();
    private long whole;

    LibFfmParser(RecordFormat format) {
        labels = new LineLabels(format, "the line has no label (expected \"label field:index:value ...\")");
    }

    @Override
    public SparseExample parse(byte[] text, int from, int end) throws BadLine {
        int start = Blanks.skip(text, from, end);
        int at = numbers.readPlain(text, start, end);
        float label;
        if (at >= 0) {
            label = labels.of(numbers.value());
        } else {
            at = LibSvmParser.fieldEnd(text, start, end);
            String first = LineNumbers.textOf(text, start, at);
            boolean missing = first.contains(":");
            label = missing ? labels.missing() : labels.of(first);
            at = missing ? start : at;
        }
        features.clear();
        for (at = Blanks.skip(text, at, end); at < end && text[at] != '#'; at = Blanks.skip(text, at, end)) {
            int after = plainFeature(text, at, end);
            if (after < 0) {
                after = LibSvmParser.fieldEnd(text, at, end);
                spelledFeature(LineNumbers.textOf(text, at, after));
            }
            at = after;
        }
        return features.labelled(label);
    }

    /** Returns where the feature ends, or -1 if it is not in the usual spelling. */
    private int plainFeature(byte[] text, int start, int end) {
        int indexStart = digitsAndColon(text, start, Math.min(end, start + SAFE_FIELD_DIGITS + 1));
        int field = (int) whole;
        int valueStart =
                indexStart < 0 ? -1 : digitsAndColon(text, indexStart, Math.min(end, indexStart + SAFE_KEY_DIGITS + 1));
        int after = valueStart < 0 ? -1 : numbers.readPlain(text, valueStart, end);
        if (after >= 0) {
            features.add(field, whole, numbers.value());
        }
        return after;
    }

    /** Reads into {@link #whole}, and returns the place after the colon, or -1. */
    private int digitsAndColon(byte[] text, int start, int end) {
        long number = 0;
        int at = start;
        for (; at < end && (char) (text[at] - '0') <= 9; at++) {
            number = number * 10 + (text[at] - '0');
        }
        whole = number;
        return at > start && at < end && text[at] == ':' ? at + 1 : -1;
    }

    private void spelledFeature(String feature) throws BadLine {
        Matcher parts = FEATURE.matcher(feature);
        if (!parts.matches()) {
            throw new BadLine(BadLine.quoted(feature) + " is not field:index:value, with a whole field and index"
                    + (feature.matches("[0-9]+:[^:]+") ? ". Is this LIBSVM? Pass the setting `format=libsvm`" : ""));
        }
        float value = LineNumbers.spelled(parts.group(3), "the value of " + BadLine.quoted(feature));
        try {
            features.add(Integer.parseInt(parts.group(1)), Long.parseLong(parts.group(2)), value);
        } catch (NumberFormatException e) {
            throw new BadLine(BadLine.quoted(feature) + " does not fit a signed 32-bit field and 64-bit key");
        }
    }
}
