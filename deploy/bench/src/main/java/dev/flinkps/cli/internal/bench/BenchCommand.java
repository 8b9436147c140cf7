package dev.flinkps.cli.internal.bench;

import picocli.CommandLine.Command;

@Command(
        name = "bench",
        description = "Measure the parameter server itself.",
        subcommands = {
            KvBench.class,
            TrafficBench.class,
            OnlineBench.class,
            PublishBench.class,
            LargeBench.class,
            PauseBench.class,
            ScaleBench.class,
            ServeBench.class,
            RetrieveBench.class
        })
final class BenchCommand {}
