#!/usr/bin/env python3
"""Pulls and pushes through flink-ps, beside a parameter server on PyTorch RPC: two workers and two servers each.

A cycle pulls 10,000 random keys of a million and pushes a gradient for them, which the servers apply with SGD. A round
trip pulls one key. The peer's keys are always indices into an array.
The clusters stay up, and have run the job three times before they are timed.
Needs micromamba to install PyTorch, unless --torch-python names a Python that has it.
"""

import argparse
import json
import os
import statistics
import tempfile
from pathlib import Path

from peers import FLINK_PS, Results, cluster, install, timed

SECONDS = 2
WARM_UP_JOBS = 3
LARGE_BUFFERS = "-Dtaskmanager.memory.segment-size=128kb"


def run_flink_ps(*options: str) -> Results:
    _, done = timed(
        [
            FLINK_PS,
            "bench",
            "kv",
            "--widths",
            1,
            "--batch-sizes",
            "1,10000",
            "--time",
            f"{SECONDS}s",
            "--json",
            *options,
        ]
    )
    return json.loads(done.stdout)


def run_torch(python: Path) -> Results:
    os.environ.update(TP_SOCKET_IFNAME="lo", GLOO_SOCKET_IFNAME="lo", OMP_NUM_THREADS="1")
    _, done = timed([python, Path(__file__).with_name("torch_rpc_server.py"), SECONDS])
    return json.loads(done.stdout.splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--torch-python", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        python = args.torch_python or install(work, "pytorch-cpu", "numpy")
        with cluster(work / "usual", 2, 1) as usual, cluster(work / "tuned", 2, 1, LARGE_BUFFERS) as tuned:
            for address in [usual, tuned] * WARM_UP_JOBS:
                run_flink_ps("--cluster", address)
            programs = {
                "PyTorch RPC": lambda: run_torch(python),
                "embedded": run_flink_ps,
                "embedded, no fast pull": lambda: run_flink_ps("--no-fast-pull"),
                "two TaskManagers": lambda: run_flink_ps("--cluster", usual),
                "with hashed keys": lambda: run_flink_ps("--cluster", usual, "--hashed"),
                "with 128 KiB buffers": lambda: run_flink_ps("--cluster", tuned),
            }
            runs = [{name: run() for name, run in programs.items()} for _ in range(args.repeats)]
    rates = {name: [run[name]["keys_per_second"] / 1e6 for run in runs] for name in programs}
    trips = {name: statistics.median(run[name]["round_trip_p50_ms"] for run in runs) for name in programs}
    for name in programs:
        rate = statistics.median(rates[name])
        print(
            f"{name:23} {rate:5.1f} M keys/s ({min(rates[name]):.1f} to {max(rates[name]):.1f})"
            f" {rate / statistics.median(rates['PyTorch RPC']):5.2f}x"
            f"   round trip {trips[name]:.3f} ms {trips[name] / trips['PyTorch RPC']:5.2f}x"
        )


if __name__ == "__main__":
    main()
