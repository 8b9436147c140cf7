package dev.flinkps.internal.access;

import dev.flinkps.internal.folder.Folder;
import dev.flinkps.internal.model.Manifest;
import dev.flinkps.internal.program.ProgramWork;
import dev.flinkps.internal.settings.CutRule;
import dev.flinkps.kv.KVPlan;
import dev.flinkps.model.Model;
import dev.flinkps.publish.Publishing;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;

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
        Manifest manifest = Manifest.read(folder);
        try {
            Constructor<Model> constructor = Model.class.getDeclaredConstructor(Folder.class, Manifest.class);
            constructor.setAccessible(true);
            return constructor.newInstance(folder, manifest);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Model has lost its constructor.", e);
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
