package dev.flinkps.deploy;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;

/** The examples on a page of the manual. */
record ManualPage(String file) {
    List<String> blocks(String language) throws IOException {
        return Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(Processes.ROOT.resolve(file)))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    /** Runs commands as a reader would type them, with {@code flink-ps} on the path. It returns what they print, and fails if one does. */
    static String run(Processes processes, String commands) throws Exception {
        String setUp =
                "PATH='" + Processes.ROOT.resolve("deploy/bin") + "':$PATH\ntrap 'jobs -p | xargs -r kill -9' EXIT\n";
        return processes.run(List.of("bash", "-e", "-c", setUp + commands));
    }
}
