#!/usr/bin/env python3
"""Trains on a click log and on ten copies of it, and on those also with a checkpoint every 10 s. Needs Linux."""

import argparse
import os
import statistics
import tempfile
from pathlib import Path

from peers import FLINK_PS, measured, timed

# One heap for all runs, so that the longer one must make do with it.
JVM = "FLINK_PS_JAVA_OPTS=-Xms768m -Xmx768m"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        timed([FLINK_PS, "generate", "--rows", args.rows, "--features", 1_000_000, "--output", work / "once"])
        (work / "tenfold").mkdir()
        for copy in range(10):
            os.link(work / "once", work / "tenfold" / str(copy))
        cases = {
            "once": ["--data", work / "once"],
            "tenfold": ["--data", work / "tenfold"],
            "tenfold, checkpoints": ["--data", work / "tenfold", "--checkpoint-dir", work / "checkpoints"],
        }
        runs: dict[str, list[tuple[float, int, str]]] = {name: [] for name in cases}
        for _ in range(args.repeats):
            for name, options in cases.items():
                runs[name].append(
                    measured(["env", JVM, FLINK_PS, "train", "--output", work / "model", "--overwrite", *options])
                )
    seconds = {name: statistics.median(run[0] for run in found) for name, found in runs.items()}
    for name, found in runs.items():
        print(
            f"{name:21} {seconds[name]:5.1f} s {[round(run[0], 1) for run in found]}"
            f"  {max(run[1] for run in found) / 1e6:,.0f} MB peak"
        )
    print(
        f"Ten times the input takes {seconds['tenfold'] / seconds['once']:.1f}x as long, and checkpoints cost "
        f"{1 - seconds['tenfold'] / seconds['tenfold, checkpoints']:.1%} of the throughput."
    )


if __name__ == "__main__":
    main()
