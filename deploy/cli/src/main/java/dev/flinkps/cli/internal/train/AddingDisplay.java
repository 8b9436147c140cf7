package dev.flinkps.cli.internal.train;

import dev.flinkps.cli.internal.progress.JobDisplay;
import dev.flinkps.metric.Progress;
import dev.flinkps.publish.VersionTally;

/** Says more than another display, and passes all else on to it. */
abstract class AddingDisplay implements JobDisplay {
    final JobDisplay display;

    AddingDisplay(JobDisplay display) {
        this.display = display;
    }

    @Override
    public void showEpochs(Progress progress) {
        display.showEpochs(progress);
    }

    @Override
    public void showLastVersions(VersionTally versions) {
        display.showLastVersions(versions);
    }

    @Override
    public void say(String message) {
        display.say(message);
    }

    @Override
    public void clear() {
        display.clear();
    }
}
