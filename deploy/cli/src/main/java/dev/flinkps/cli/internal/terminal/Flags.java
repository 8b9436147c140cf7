package dev.flinkps.cli.internal.terminal;

import java.util.Map;
import java.util.regex.Pattern;

/** The libraries' messages name a remedy as a Java program would use it, between backticks. This puts the flag in its place. */
public final class Flags {
    /** Each setting of a record format has a flag of its name. */
    private static final Pattern SETTING = Pattern.compile("[Tt]he setting `([a-z-]+)(?:=([a-z,:]+))?`");

    private static final Map<String, String> CALLS = Map.of(
            "Call `skippingBadLines()`",
            "Pass --on-bad-line skip",
            "call `allClicks()`",
            "pass --all-clicks",
            "`use a LabelJoin`",
            "pass them as --labels",
            "Leave out `splitByBytes()`",
            "Pass --split records",
            "call `overwrite(true)`",
            "pass --overwrite",
            "call `resetSlots(true)`",
            "pass --reset-slots",
            "give the topic `auto.offset.reset=earliest`",
            "pass --kafka-property auto.offset.reset=earliest",
            "`ModelKind.SOFTMAX`",
            "--model softmax",
            "the `ModelKind`",
            "--model");

    private Flags() {}

    public static String addTo(String message) {
        String text = SETTING.matcher(message).replaceAll(found -> found.group(2) == null ? "--$1" : "--$1 $2");
        for (Map.Entry<String, String> call : CALLS.entrySet()) {
            text = text.replace(call.getKey(), call.getValue());
        }
        return text;
    }
}
