package dev.flinkps.harness.internal.junit;

import java.lang.reflect.Method;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Picks the cases of a {@link Sampled} test. */
public final class Sampling implements ExecutionCondition {
    private static final Pattern CASE = Pattern.compile("invocation:#([0-9]+)]$");

    /** JUnit creates it by reflection. */
    public Sampling() {}

    /** How often a test repeats something, such as a kill. */
    public static int times(int usually, int inSoak) {
        return isSoak() ? inSoak : usually;
    }

    private static boolean isSoak() {
        return Boolean.getBoolean("flinkps.soak");
    }

    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
        Matcher number = CASE.matcher(context.getUniqueId());
        if (!number.find() || isSoak() || System.getProperty("flinkps.seed") != null) {
            return ConditionEvaluationResult.enabled("not sampled");
        }
        Method test = context.getRequiredTestMethod();
        long place = Long.getLong("flinkps.sample", 0) + test.getName().hashCode() + Integer.parseInt(number.group(1));
        return Math.floorMod(place, test.getAnnotation(Sampled.class).oneIn()) == 0
                ? ConditionEvaluationResult.enabled("in the sample")
                : ConditionEvaluationResult.disabled("Not in the sample. -Psoak runs every case.");
    }
}
