package dev.flinkps.cli.internal.flink;

import dev.flinkps.cli.internal.terminal.ReportingCommand;
import dev.flinkps.cli.internal.terminal.SettingFlags;
import picocli.CommandLine.Mixin;

/** A command that runs a job, with the flags that say where and at what size. */
public abstract class FlinkCommand extends ReportingCommand {
    @Mixin
    private SettingFlags flags = new SettingFlags(FlinkTarget.SETTINGS);

    protected final FlinkTarget flink() {
        return new FlinkTarget(flags.spec());
    }
}
