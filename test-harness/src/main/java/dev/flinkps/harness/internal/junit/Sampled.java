package dev.flinkps.harness.internal.junit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs every n-th case of one of our own test matrices, and skips the others. {@code -Dflinkps.sample=SEED} chooses another sample,
 * and the profile {@code soak} runs all cases.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Sampling.class)
public @interface Sampled {
    int oneIn();
}
