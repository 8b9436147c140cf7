package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The package, as a user installs it outside the checkout. */
class PythonPackageIT {
    @TempDir
    Path folder;

    private Processes processes;

    /** A repository with the package as it is now, committed or not, and with a launcher that leads to ours. */
    @BeforeEach
    void copyThePackage() throws Exception {
        processes = new Processes(folder);
        shell("""
mkdir -p origin/deploy/bin work
cp -r "$ROOT/deploy/python" origin/deploy
ln -s "$ROOT/deploy/bin/flink-ps" origin/deploy/bin
git -C origin init -q
git -C origin add .
git -C origin -c user.name=test -c user.email=test@localhost commit -qm package
""");
    }

    private String shell(String commands) throws Exception {
        String setUp =
                "ROOT='%s' python='%s' offline='--quiet --no-index --no-deps --no-build-isolation'\nexport PYTHONPATH=$PWD/installed\n"
                        .formatted(Processes.ROOT, Processes.python());
        return processes.run(List.of("bash", "-e", "-c", setUp + commands));
    }

    @Test
    void aWheelPassesThePackagesOwnTests() throws Exception {
        assertThat(shell("""
"$python" -m pip wheel $offline -w wheels origin/deploy/python
"$python" -m pip install $offline --target installed wheels/flinkps-*.whl
mv origin/deploy/python/tests work
rm -rf origin
test -f installed/flinkps/py.typed
FLINK_PS="$ROOT/deploy/bin/flink-ps" "$python" -m pytest -q work/tests | tee /dev/stderr
""")).containsPattern("[0-9]+ passed").doesNotContain("failed", "error", "skipped");
    }

    @Test
    void fromALocalRepositoryItFindsItsLauncherAndRunsTheManual() throws Exception {
        Files.writeString(
                folder.resolve("work/manual.py"), String.join("", new ManualPage("docs/python.md").blocks("python")));
        assertThat(shell("""
"$python" -m pip install $offline --target installed "git+file://$PWD/origin#subdirectory=deploy/python"
cd work
"$ROOT/deploy/bin/flink-ps" generate --rows 3000 --output clicks.csv
"$python" manual.py
""")).contains("logloss", "contribution", "{'lr': ");
    }
}
