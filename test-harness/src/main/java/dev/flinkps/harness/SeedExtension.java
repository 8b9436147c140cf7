package dev.flinkps.harness;

import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** Provides the runs of a {@link SeedTest}. */
final class SeedExtension implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return context.getTestMethod()
                .filter(method -> method.isAnnotationPresent(SeedTest.class))
                .isPresent();
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        int seeds = context.getConfigurationParameter("flinkps.seeds", Integer::parseInt)
                .orElse(context.getRequiredTestMethod()
                        .getAnnotation(SeedTest.class)
                        .seeds());
        return context.getConfigurationParameter("flinkps.seed", Long::parseLong)
                .map(LongStream::of)
                .orElse(LongStream.range(0, seeds))
                .mapToObj(Run::new);
    }

    private record Run(long seed)
            implements TestTemplateInvocationContext, ParameterResolver, TestExecutionExceptionHandler {
        @Override
        public String getDisplayName(int index) {
            return "seed " + seed;
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
            return parameter.getParameter().getType() == long.class;
        }

        @Override
        public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
            return seed;
        }

        @Override
        public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
            if (failure instanceof org.opentest4j.TestAbortedException) {
                throw failure;
            }
            throw new AssertionError(
                    "Rerun with: mvn test -Dtest='"
                            + context.getRequiredTestClass().getSimpleName() + "#"
                            + context.getRequiredTestMethod().getName() + "' -Dflinkps.seed=" + seed + "\n"
                            + failure.getMessage(),
                    failure);
        }
    }
}
