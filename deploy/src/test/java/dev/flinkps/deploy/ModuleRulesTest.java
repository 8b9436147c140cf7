package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.tngtech.archunit.ArchConfiguration;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.domain.properties.HasModifiers;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.lang.syntax.ArchRuleDefinition;
import com.tngtech.archunit.library.dependencies.SlicesRuleDefinition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.apache.flink.api.common.typeinfo.TypeInfo;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each module and each package uses only what the architecture allows it. The whole checkout must have been compiled. */
class ModuleRulesTest {
    private static final Map<String, JavaClasses> MODULES = new TreeMap<>();
    private static JavaClasses all;

    private static final ArchRule NO_CYCLES =
            SlicesRuleDefinition.slices().matching("dev.flinkps.(**)").should().beFreeOfCycles();

    /** Flink finds the type of an example or a score only by an annotation on its class. Java ignores that where Flink is missing. */
    private static final ArchRule NO_FLINK = ArchRuleDefinition.noClasses()
            .that()
            .doNotHaveSimpleName("FlinkType")
            .should()
            .dependOnClassesThat(JavaClass.Predicates.resideInAnyPackage("org.apache.flink..", "dev.flinkps.flink..")
                    .and(DescribedPredicate.not(JavaClass.Predicates.equivalentTo(TypeInfo.class))));

    private static List<String> found(String file, String pattern) throws IOException {
        return Pattern.compile(pattern)
                .matcher(Files.readString(Processes.ROOT.resolve(file)))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static List<String> modules() throws IOException {
        return found("pom.xml", "<module>(.*)</module>");
    }

    private static Path classesOf(String module) {
        return Processes.ROOT.resolve(module + "/target/classes");
    }

    @BeforeAll
    static void load() throws IOException {
        ArchConfiguration.get().setResolveMissingDependenciesFromClassPath(false);
        for (String module : modules()) {
            if (Files.exists(Processes.ROOT.resolve(module + "/src/main/java"))) {
                assertThat(classesOf(module)).isDirectory();
                MODULES.put(module, new ClassFileImporter().importPath(classesOf(module)));
            }
        }
        all = new ClassFileImporter()
                .importPaths(MODULES.keySet().stream()
                        .map(ModuleRulesTest::classesOf)
                        .toList());
    }

    @Test
    void theArchitecturesTableHasEachModuleWithItsArtifact() throws IOException {
        List<String> rows = new ArrayList<>();
        for (String module : modules()) {
            rows.add("`" + module + "` | `"
                    + found(module + "/pom.xml", "(?m)^  <artifactId>(.*)<").get(0) + "`");
        }
        assertThat(found("docs/architecture.md", "(?m)^\\| (`[a-z/-]+` \\| `flink[a-z-]+`)"))
                .containsExactlyInAnyOrderElementsOf(rows);
    }

    @Test
    void eachPackageUsesOnlyWhatItsNoteNames() throws IOException {
        SoftAssertions packages = new SoftAssertions();
        for (Map.Entry<String, JavaClasses> module : MODULES.entrySet()) {
            // JMH generates classes of its own.
            for (String name : module.getValue().stream()
                    .map(JavaClass::getPackageName)
                    .filter(name -> !name.endsWith("jmh_generated"))
                    .distinct()
                    .toList()) {
                PackageNote note = PackageNote.in(
                        Processes.ROOT.resolve(module.getKey() + "/src/main/java/" + name.replace('.', '/')));
                packages.check(() -> ArchRuleDefinition.classes()
                        .that()
                        .resideInAPackage(name)
                        .should()
                        .onlyDependOnClassesThat()
                        .resideInAnyPackage(note.allowedIn(name))
                        .check(module.getValue()));
            }
        }
        packages.assertAll();
    }

    @Test
    void packagesHaveNoCycles() {
        NO_CYCLES.check(all);
    }

    /** Two jars may share a package, but Flink may load them with different class loaders, and then only public access works. */
    @Test
    void noClassUsesWhatAnotherModuleKeepsToItsPackage() {
        assertThat(MODULES)
                .allSatisfy(
                        (name, module) -> assertThat(hiddenUses(module, all)).isEmpty());
    }

    private static List<String> hiddenUses(JavaClasses module, JavaClasses among) {
        List<String> found = new ArrayList<>();
        for (JavaClass own : module) {
            JavaClass user = among.get(own.getName());
            Predicate<JavaClass> foreign = type -> among.contain(type.getName()) && !module.contain(type.getName());
            user.getDirectDependenciesFromSelf().stream()
                    .filter(use -> foreign.test(use.getTargetClass()) && isHidden(use.getTargetClass()))
                    .forEach(use -> found.add(use.getDescription()));
            user.getAccessesFromSelf().stream()
                    .filter(use -> use.getTarget()
                            .resolveMember()
                            .filter(member -> foreign.test(member.getOwner()) && isHidden(member))
                            .isPresent())
                    .forEach(use -> found.add(use.getDescription()));
        }
        return found;
    }

    private static boolean isHidden(HasModifiers part) {
        return Collections.disjoint(part.getModifiers(), List.of(JavaModifier.PUBLIC, JavaModifier.PROTECTED));
    }

    @Test
    void aPlantedUseOfAHiddenClassIsFound(@TempDir Path folder) throws IOException {
        JavaClasses among = planted("flink-ml-ops/models", "dev.flinkps.ml.internal.parser", "VwParser", folder);
        assertThat(hiddenUses(new ClassFileImporter().importPath(folder), among))
                .singleElement()
                .asString()
                .contains("VwParser");
    }

    @ParameterizedTest
    @ValueSource(strings = {"flink-ps/core", "flink-ml-ops/models"})
    void aServiceNeedsNoFlink(String module) {
        NO_FLINK.check(MODULES.get(module));
    }

    @Test
    void modelsCommandsAndExamplesUseOnlyThePublicApi() {
        ArchRuleDefinition.noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.flinkps.ml..", "dev.flinkps.deep..", "dev.flinkps.cli..", "dev.flinkps.examples..")
                .should()
                .dependOnClassesThat(JavaClass.Predicates.resideInAnyPackage(
                        "dev.flinkps.internal..", "dev.flinkps.flink.internal..", "dev.flinkps.harness.internal.."))
                .check(all);
    }

    @Test
    void theStateMachinesHaveNoThreadsClocksOrFiles() {
        ArchRuleDefinition.noClasses()
                .that()
                .resideInAnyPackage(
                        "dev.flinkps.internal.worker",
                        "dev.flinkps.internal.server..",
                        "dev.flinkps.internal.store",
                        "dev.flinkps.internal.shards",
                        "dev.flinkps.internal.clock",
                        "dev.flinkps.internal.keys")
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
                .check(all);
    }

    /** The module's classes, and one more with a field of the given type. */
    private static JavaClasses planted(String module, String inPackage, String type, Path folder) throws IOException {
        Path source = Files.writeString(
                folder.resolve("Planted.java"), "package " + inPackage + "; class Planted { " + type + " field; }");
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();
        return new ClassFileImporter().importPaths(classesOf(module), folder);
    }

    @Test
    void aPlantedCycleIsFound(@TempDir Path folder) throws IOException {
        JavaClasses classes = planted(
                "flink-ps/core", "dev.flinkps.internal.publish", "dev.flinkps.internal.server.ServerMachine", folder);
        assertThatThrownBy(() -> NO_CYCLES.check(classes)).hasMessageContainingAll("Cycle detected", "Planted");
    }

    @Test
    void aPlantedUseOfFlinkIsFound(@TempDir Path folder) throws IOException {
        JavaClasses classes =
                planted("flink-ml-ops/models", "dev.flinkps.ml.data", "org.apache.flink.core.fs.Path", folder);
        assertThatThrownBy(() -> NO_FLINK.check(classes)).hasMessageContaining("Planted");
    }
}
