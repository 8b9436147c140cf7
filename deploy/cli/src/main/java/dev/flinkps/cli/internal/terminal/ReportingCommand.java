package dev.flinkps.cli.internal.terminal;

import picocli.CommandLine.Mixin;

/** A command whose results are a report, and which so takes {@code --json}. */
public abstract class ReportingCommand extends TerminalCommand {
    @Mixin
    protected Report report = new Report();
}
