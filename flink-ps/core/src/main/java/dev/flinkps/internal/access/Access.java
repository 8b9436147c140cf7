package dev.flinkps.internal.access;

import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.model.Manifest;
import dev.flinkps.internal.program.ProgramWork;
import dev.flinkps.internal.publish.Assembler;
import dev.flinkps.internal.publish.Commit;
import dev.flinkps.internal.publish.LayeredVersion;
import dev.flinkps.internal.settings.CutRule;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.model.Model;
import dev.flinkps.publish.ModelVersion;
import dev.flinkps.publish.Publishing;
import dev.flinkps.publish.VersionInfo;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.List;

/** Calls the methods that the API's classes keep from users, for the runtime and the test harness. */
public final class Access {
    private Access() {}

    public static <O> ProgramWork<O> workOf(KVPlan<O> plan) {
        return new ProgramWork<>(plan.program(), get(plan, "settings"), get(plan, "functions"));
    }

    public static CutRule ruleOf(Publishing publishing) {
        return get(publishing, "rule");
    }

    public static Model open(Folder folder) throws IOException {
        return (Model)
                create(Model.class.getName(), List.of(Folder.class, Manifest.class), folder, Manifest.read(folder));
    }

    public static ModelVersion viewOf(LayeredVersion version) {
        return (ModelVersion) create("dev.flinkps.publish.LoadedVersion", List.of(LayeredVersion.class), version);
    }

    public static Assembler<ModelVersion> assembler(long pinned) {
        return new Assembler<>(pinned, Access::viewOf);
    }

    public static VersionInfo infoOf(Commit commit) {
        return new VersionInfo(
                commit.number(),
                commit.examples(),
                commit.cutMillis(),
                commit.ruling().figures(),
                commit.reasons(),
                commit.rollbackOf());
    }

    private static Object create(String type, List<Class<?>> parameters, Object... arguments) {
        try {
            Constructor<?> constructor =
                    Class.forName(type).getDeclaredConstructor(parameters.toArray(new Class<?>[0]));
            constructor.setAccessible(true);
            return constructor.newInstance(arguments);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(type + " has lost its constructor.", e);
        }
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Each caller knows its getter's type.
    private static <T> T get(Object owner, String getter) {
        try {
            Method method = owner.getClass().getDeclaredMethod(getter);
            method.setAccessible(true);
            return (T) method.invoke(owner);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(owner.getClass() + " has lost " + getter + ".", e);
        }
    }
}
