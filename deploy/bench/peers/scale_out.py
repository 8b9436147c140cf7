#!/usr/bin/env python3
"""Plots the speed and the loss of `train` on generated ads against workers, servers and TaskManagers, once each, as a
whole process.
"""

import argparse
import tempfile
from pathlib import Path

from peers import FLINK_PS, cluster, timed, train
from plots import draw

COUNTS = [1, 2, 4, 8, 16]
TASK_MANAGERS = [1, 2, 4]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("--plot", type=Path, default=FLINK_PS.parents[2] / "docs" / "plots" / "scale-out.svg")
    args = parser.parse_args()
    speeds: dict[str, list[tuple[float, float]]] = {"workers": [], "servers": [], "TaskManagers": []}
    losses: dict[str, list[tuple[float, float]]] = {name: [] for name in speeds}
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        timed([FLINK_PS, "generate", "--rows", args.rows, "--output", work / "clicks.csv"])

        def measure(name: str, count: int, *options: object) -> None:
            seconds, result = train(work / "clicks.csv", work, *options)
            speeds[name].append((count, args.rows / seconds))
            losses[name].append((count, result["progressive_logloss"]))
            print(
                f"{count:2} {name:13} {seconds:5.1f} s  {args.rows / seconds:8,.0f} examples/s"
                f"  loss {result['progressive_logloss']:.4f}",
                flush=True,
            )

        for name in "workers", "servers":
            for count in COUNTS:
                measure(name, count, f"--{name}", count)
        most = max(TASK_MANAGERS)
        for count in TASK_MANAGERS:
            with cluster(work, count, most // count) as address:
                measure("TaskManagers", count, "--cluster", address, "--workers", most, "--servers", most)
    draw(args.plot, [("Examples a second", "how many", speeds), ("Progressive log loss", "how many", losses)])


if __name__ == "__main__":
    main()
