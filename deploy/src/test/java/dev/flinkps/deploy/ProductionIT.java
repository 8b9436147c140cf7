package dev.flinkps.deploy;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands of the manual's pages on production and on recommending. */
class ProductionIT {
    @TempDir
    Path folder;

    private String run(String setUp, List<String> steps) throws Exception {
        return ManualPage.run(
                new Processes(folder),
                setUp + String.join("", steps).replaceAll("\\b8000\\b", "" + Await.freePorts(1)[0]));
    }

    @Test
    void theCommandsLeadFromHistoryThroughAChangeToAForgottenId() throws Exception {
        List<String> steps = new ManualPage("docs/production.md").blocks("sh");
        // The first one only finds the command, and starts a broker.
        String out = run(
                "set -o pipefail\nkafka=kafka://" + Broker.shared().address() + "\n", steps.subList(1, steps.size()));

        assertThat(folder.resolve("train.log"))
                .content()
                .contains("shown.csv, the topic ad-views goes on from")
                .containsPattern("impressions\\W+30,?000\\b");
        assertThat(folder.resolve("resume.log"))
                .content()
                .contains("The column \"i13\" is dropped.", "The column \"c26\" is added");
        assertThat(out).contains("flinkps_model_age_seconds").containsPattern("rows_of_saved_model\\W+1\\b");
        assertThat(folder.resolve("report.html")).content().contains("Age of the served version");
    }

    @Test
    void theCommandsRetrieveFilterAndRank() throws Exception {
        String out = run("", new ManualPage("docs/recommending.md").blocks("sh").subList(0, 1));
        List<JsonNode> answers = new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(out.substring(out.indexOf("{\"predictions")))
                .readAll();
        assertThat(answers.get(0).findValuesAsText("item"))
                .hasSize(3)
                .doesNotContain("5")
                .allMatch(item -> Integer.parseInt(item) % 4 == 1);
        assertThat(answers.get(1).findValuesAsText("item")).hasSize(3);
        assertThat(answers.get(1).get("ranker_name").asText()).isEqualTo("rank");
    }
}
