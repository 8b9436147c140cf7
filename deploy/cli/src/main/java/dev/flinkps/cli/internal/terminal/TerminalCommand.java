package dev.flinkps.cli.internal.terminal;

import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A command that prints, and returns its exit code. */
public abstract class TerminalCommand implements Callable<Integer> {
    @Mixin
    protected Terminal terminal = new Terminal();
}
