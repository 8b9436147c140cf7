package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flinkps.model.Model;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TutorialIT {
    @TempDir
    Path folder;

    @Test
    void itsCommandsLeadFromARawLogToAModelThatWasUpdatedOnline() throws Exception {
        List<String> steps = new ManualPage("docs/tutorial.md").blocks("sh");
        // The first one only finds the command, and makes a folder to work in.
        String out = ManualPage.run(new Processes(folder), String.join("", steps.subList(1, steps.size())));

        assertThat(out).contains("test_auc", "resumed_from_examples");
        Model online = Model.open(folder.resolve("online"));
        assertThat(online.progress().examples()).isEqualTo(20_000);
        assertThat(Files.readAllLines(folder.resolve("before.txt")))
                .hasSize(5000)
                .isNotEqualTo(Files.readAllLines(folder.resolve("after.txt")));
        assertThat(Files.readAllLines(folder.resolve("after.txt"))).hasSize(5000);
        List<String> shop = Files.readAllLines(folder.resolve("shop.txt"));
        assertThat(shop.get(0)).isEqualTo("click\tspend");
        assertThat(Float.parseFloat(shop.get(1).split("\t", -1)[0])).isGreaterThan(0.6f);
        assertThat(Float.parseFloat(shop.get(2).split("\t", -1)[0])).isLessThan(0.3f);
        assertThat(out).contains("seen=17");
    }
}
