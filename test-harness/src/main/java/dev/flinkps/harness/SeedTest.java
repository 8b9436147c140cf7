package dev.flinkps.harness;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a JUnit 5 test once for each seed from 0, which it passes as a {@code long} parameter. The system property
 * {@code flinkps.seed} runs one seed alone, and {@code flinkps.seeds} another number of them.
 */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(SeedExtension.class)
public @interface SeedTest {
    int seeds() default 100;
}
