package dev.flinkps.ml.spec;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Releases up to 0.3 stored their flags in place of a spec. This is the only code that knows what a missing flag meant to them. */
final class Upgrade {
    private Upgrade() {}

    /** @param goesOn whether the job of such a release is restored or replayed. A checkpoint of release 0.1 has no flags at all */
    static Map<String, String> ofOptions(Map<String, String> properties, boolean goesOn) {
        Map<String, String> texts = new TreeMap<>();
        properties.forEach((key, text) -> {
            if (key.startsWith("--")) {
                texts.put(key.substring(2), text);
            }
        });
        if (!texts.getOrDefault("epochs", "1").equals("1")) {
            texts.putIfAbsent("shuffle", "false");
        }
        if (Set.of("logistic", "linear", "softmax").contains(texts.getOrDefault("model", ""))) {
            texts.putIfAbsent("scale", "false");
        }
        boolean first = !texts.containsKey("damping");
        if (first && (goesOn || texts.containsKey("patience"))) {
            texts.put("keep-last", "true");
        }
        if (goesOn) {
            if (first) {
                texts.putAll(Map.of("damping", "0.0", "keep-zeros", "true"));
            }
            Map.of("factor-step", "Infinity", "label-reach", "0.0", "split", "records", "text-keys", "true")
                    .forEach(texts::putIfAbsent);
        }
        return texts;
    }
}
