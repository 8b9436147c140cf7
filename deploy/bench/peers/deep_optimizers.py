#!/usr/bin/env python3
"""Trains CNN7 on CIFAR-10 with each optimizer's defaults, and follows the process's resident memory. Needs Linux."""

import argparse
import csv
import subprocess
import sys
import tempfile
from pathlib import Path

import plots
from peers import FLINK_PS

# A heap of fixed size, all touched at the start, so that any growth is native.
JVM = "-Xms1g -Xmx1g -XX:+AlwaysPreTouch"


def train(datadir: Path, method: str, output: str) -> list[int]:
    """Returns the resident megabytes at each test."""
    command: list[str | Path] = [
        "env",
        f"FLINK_PS_JAVA_OPTS={JVM}",
        FLINK_PS,
        "deep",
        "--dataset",
        "cifar10",
        "--datadir",
        datadir,
        "--dist-optimizer",
        method,
        "--output",
        output,
    ]
    resident, lines = [], []
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr or []:
            lines.append(line)
            if "test error" in line:
                status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
                resident += [int(field.split()[1]) // 1000 for field in status if field.startswith("VmRSS:")]
    if process.returncode != 0:
        sys.exit("".join(lines))
    return resident


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datadir", type=Path, help="CIFAR-10's binary files")
    parser.add_argument("--plot", type=Path, help="an SVG file to draw")
    args = parser.parse_args()
    logs = {}
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as work:
        for method in "sgd", "dataparallel", "lars", "easgd", "lsgd":
            resident = train(args.datadir, method, work)
            logs[method] = list(csv.DictReader(Path(work, method, "log.csv").read_text().splitlines()))
            last = logs[method][-1]
            print(
                f"{method:13} accuracy {1 - float(last['test_error']):.3f}  {float(last['seconds']):4.0f} s"
                f"  {int(last['bytes_moved']) / 1e6:6,.0f} MB moved  resident MB at each test: {resident}",
                flush=True,
            )
    if args.plot:
        plots.draw(
            args.plot,
            [
                (title, x, {method: [(float(row[x]), float(row[y])) for row in log] for method, log in logs.items()})
                for title, x, y in [
                    ("Training loss", "examples", "loss"),
                    ("Test error", "examples", "test_error"),
                    ("Test error", "seconds", "test_error"),
                ]
            ],
        )


if __name__ == "__main__":
    main()
