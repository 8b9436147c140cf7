package dev.flinkps.cli.internal.train;

import dev.flinkps.data.BadInputException;
import dev.flinkps.flink.KafkaTopic;
import dev.flinkps.flink.Models;
import dev.flinkps.publish.VersionInfo;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * What a destination tells of the gate that its newest version went through.
 *
 * @param hadUnknownData whether it was judged on data, by a job that did not record its options
 */
record EarlierGate(String place, Map<String, String> properties, boolean hadUnknownData) {
    static EarlierGate in(KafkaTopic topic, String place) throws InterruptedException {
        topic.createIfMissing();
        Map<String, String> properties = Models.newestProperties(topic);
        boolean unknown = !properties.isEmpty()
                && !properties.containsKey(GateOptions.PROPERTY)
                && Models.newestVersion(topic).filter(EarlierGate::wasJudged).isPresent();
        return new EarlierGate(place, properties, unknown);
    }

    static EarlierGate in(String folder) {
        try {
            List<VersionInfo> ofJobs = Models.history(folder).stream()
                    .filter(version -> version.rollbackOf() == 0)
                    .toList();
            if (!ofJobs.isEmpty()) {
                VersionInfo newest = ofJobs.get(ofJobs.size() - 1);
                Map<String, String> properties = Models.versionProperties(folder, newest.number());
                return new EarlierGate(
                        folder, properties, wasJudged(newest) && !properties.containsKey(GateOptions.PROPERTY));
            }
        } catch (IOException | BadInputException e) {
            // Adding the destination refuses a folder that cannot be used, and the first version mends a damaged one.
        }
        return new EarlierGate(folder, Map.of(), false);
    }

    private static boolean wasJudged(VersionInfo version) {
        return !version.figures().isEmpty();
    }
}
