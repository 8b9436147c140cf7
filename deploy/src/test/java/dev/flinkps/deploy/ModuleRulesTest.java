package dev.flinkps.deploy;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each module uses only what the architecture allows it. */
class ModuleRulesTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.flinkps");

    private static final Map<String, String> PACKAGES = Map.of(
            "api",
            "dev.flinkps.data dev.flinkps.kv dev.flinkps.metric dev.flinkps.model dev.flinkps.publish dev.flinkps.table dev.flinkps.update dev.flinkps.worker",
            "internals",
            "dev.flinkps.internal..",
            "flink-api",
            "dev.flinkps.flink",
            "flink-internals",
            "dev.flinkps.flink.internal",
            "ml",
            "dev.flinkps.ml..",
            "harness",
            "dev.flinkps.harness",
            "statefun",
            "dev.flinkps.statefun",
            "examples",
            "dev.flinkps.cli dev.flinkps.examples");

    private static String[] packagesOf(String names) {
        return Arrays.stream(names.split(" ", -1))
                .flatMap(name -> Arrays.stream(PACKAGES.getOrDefault(name, name).split(" ", -1)))
                .toArray(String[]::new);
    }

    @ParameterizedTest
    @CsvSource({
        "api internals, com.fasterxml.jackson..",
        "flink-api flink-internals, api internals org.apache.flink.. org.apache.kafka.. org.slf4j",
        "ml, api flink-api org.apache.flink.. org.apache.commons.. org.apache.kafka.. org.slf4j com.fasterxml.jackson.. com.glaforge.i18n.io org.apache.parquet.. org.tukaani.xz com.github.luben.zstd org.xerial.snappy",
        "statefun, api internals org.apache.flink.statefun.. com.fasterxml.jackson.. com.sun.net.httpserver",
        "harness, api internals flink-api org.apache.flink.. org.junit.. org.opentest4j",
        "examples, api flink-api ml harness statefun org.apache.flink.. org.apache.kafka.. org.slf4j picocli com.fasterxml.jackson.."
    })
    void aModuleDependsOnlyOn(String module, String allowed) {
        ArchRuleDefinition.classes()
                .that()
                .resideInAnyPackage(packagesOf(module))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(packagesOf(module + " " + allowed + " java.. org.jspecify.. it.unimi.dsi.."))
                .check(CLASSES);
    }

    @Test
    void everyClassBelongsToAModule() {
        ArchRuleDefinition.classes()
                .should()
                .resideInAnyPackage(packagesOf(String.join(" ", PACKAGES.keySet())))
                .check(CLASSES);
    }

    @Test
    void theStateMachinesHaveNoThreadsClocksOrFiles() {
        ArchRuleDefinition.noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.flinkps.internal.worker", "dev.flinkps.internal.server", "dev.flinkps.internal.store")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.util.concurrent..", "java.time..", "java.nio.file..", "java.net..")
                .orShould()
                .dependOnClassesThat()
                .belongToAnyOf(Thread.class, Random.class)
                .orShould()
                .callMethod(System.class, "nanoTime")
                .orShould()
                .callMethod(System.class, "currentTimeMillis")
                .check(CLASSES);
    }
}
