package dev.flinkps.cli.internal.terminal;

import dev.flinkps.ml.settings.AllSettings;
import java.util.Map;
import java.util.regex.Pattern;

/** The libraries' messages name a remedy as a Java program would use it, between backticks. This puts the flag in its place. */
public final class Flags {
    /** Each setting has a flag of its name. */
    private static final Pattern SETTING = Pattern.compile("[Tt]he setting `([a-z-]+)(?:=([a-z,:]+))?`");

    private static final Pattern NAME = Pattern.compile("`([a-zD][a-z0-9-]*)((?: [a-z0-9]+)?)`");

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

    public static String of(String setting) {
        return (setting.length() == 1 ? "-" : "--") + setting;
    }

    public static String addTo(String message) {
        String text = SETTING.matcher(message).replaceAll(found -> found.group(2) == null ? "--$1" : "--$1 $2");
        for (Map.Entry<String, String> call : CALLS.entrySet()) {
            text = text.replace(call.getKey(), call.getValue());
        }
        return NAME.matcher(text)
                .replaceAll(found -> AllSettings.named(found.group(1)).isPresent() ? of(found.group(1)) + "$2" : "$0");
    }
}
