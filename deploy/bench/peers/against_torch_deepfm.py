#!/usr/bin/env python3
"""Compares models with embeddings with PyTorch: the scores for the same weights, and the speed of deepfm. The two take
turns.

Each speed is given twice: after the first epoch, and for the whole process, which also starts, parses, tests and saves.
Needs micromamba to install PyTorch, unless --python names a Python that has it.
"""

import argparse
import csv
import gzip
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from peers import FLINK_PS, Results, install, timed

PEER = Path(__file__).with_name("torch_deepfm.py")


def train(work: Path, data: Path, *options: object, java: str = "") -> tuple[float, Results]:
    seconds, done = timed(
        [
            "env",
            f"FLINK_PS_JAVA_OPTS={java}",
            FLINK_PS,
            "train",
            "--data",
            data,
            "--output",
            work / "model",
            "--overwrite",
            "--json",
            *options,
        ]
    )
    return seconds, json.loads(done.stdout)


def compare_scores(work: Path, python: Path, clicks: Path) -> None:
    keys: dict[tuple[int, str], int] = {}
    for name, count in (("train", 60_000), ("test", 1000)):
        with gzip.open(clicks / f"{name}.csv.gz", "rt") as rows, open(work / name, "w") as out:
            for row in list(csv.reader(rows))[1 : 1 + count]:
                lists = [cell.split("|") for cell in row[1:]]
                print(
                    row[0],
                    *(
                        f"{field}:{keys.setdefault((field, value), len(keys))}:{len(values) ** -0.5}"
                        for field, values in enumerate(lists)
                        for value in values
                    ),
                    file=out,
                )
    for model in ("ffm", "deepfm", "dcn"):
        train(work, work / "train", "--format", "libffm", "--model", model, "--epochs", 2)
        ours = timed([FLINK_PS, "predict", "--model-dir", work / "model", "--data", work / "test"])[1].stdout.split()
        theirs = timed([python, PEER, "score", work / "model", work / "test"])[1].stdout.split()
        worst = max(abs(float(our) - float(their)) for our, their in zip(ours, theirs, strict=True))
        print(
            f"{model}: {len(ours)} scores from {min(map(float, ours)):.3f} to {max(map(float, ours)):.3f}"
            f" differ by at most {worst:.1e}",
            flush=True,
        )
        if worst > 1e-5:
            sys.exit("That is more than 1e-5.")


class Run(NamedTuple):
    whole: float
    steady: float
    loss: float


def follow(command: Sequence[object], epochs: int) -> Run:
    """Returns examples a second: of the whole process, and from the end of its first epoch to that of its last."""
    start, ends, lines = time.monotonic(), [], []
    with subprocess.Popen(
        [str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        for line in process.stdout or []:
            lines.append(line)
            if line.startswith("epoch "):
                ends.append(time.monotonic())
    if process.returncode != 0 or len(ends) != epochs:
        sys.exit(f"{command[0]} failed:\n{''.join(lines[-20:])}")
    result = json.loads(lines[-1])
    return Run(
        result["examples"] / (time.monotonic() - start),
        result["examples"] / epochs * (epochs - 1) / (ends[-1] - ends[0]),
        result["test_logloss"],
    )


def summarize(name: str, runs: Sequence[Run]) -> Run:
    whole, steady, losses = zip(*runs, strict=True)
    spans = [f"{statistics.median(rates):,.0f} ({min(rates):,.0f} to {max(rates):,.0f})" for rates in (steady, whole)]
    print(
        f"  {name:9} examples/s after the first epoch {spans[0]}, whole process {spans[1]};"
        f" test log loss {losses[0]:.4f}",
        flush=True,
    )
    return Run(statistics.median(whole), statistics.median(steady), losses[0])


def compare_speed(
    work: Path, python: Path, data: Path, test: Path, epochs: int, repeats: int, *options: object
) -> None:
    print(f"{data.name}, {epochs} epochs", flush=True)
    ours = [
        FLINK_PS,
        "train",
        "--model",
        "deepfm",
        "--data",
        data,
        "--test",
        test,
        "--epochs",
        epochs,
        "--output",
        work / "model",
        "--overwrite",
        "--json",
        *options,
    ]
    our_runs, their_runs = zip(
        *[(follow(ours, epochs), follow([python, PEER, "train", data, test, epochs], epochs)) for _ in range(repeats)],
        strict=True,
    )
    our, their = summarize("flink-ps", our_runs), summarize("PyTorch", their_runs)
    print(
        f"  flink-ps is {our.steady / their.steady:.2f}x as fast after the first epoch,"
        f" and {our.whole / their.whole:.2f}x as a whole process."
    )


def train_large(work: Path, ids: int) -> None:
    with open(work / "large", "w") as out:
        for row in range(ids // 4):
            print(
                row % 2,
                *(f"{field}:{(4 * row + field) * 0x9E3779B97F4A7C15 % 2**63}:1" for field in range(4)),
                file=out,
            )
    seconds, result = train(
        work, work / "large", "--format", "libffm", "--model", "deepfm", "--epochs", 1, java="-Xmx1g"
    )
    print(f"{result['rows']:,} rows of rank 16 in a heap of 1 GB: {seconds:.0f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "clicks",
        type=Path,
        help="a folder with train.csv.gz and test.csv.gz, of the columns click,user,film,year,genres",
    )
    parser.add_argument("--only", choices=["scores", "clicks", "criteo", "large"])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--python", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        python = args.python or install(work, "pytorch-cpu", "pandas", "scikit-learn", "safetensors")
        if args.only in (None, "scores"):
            compare_scores(work, python, args.clicks)
        if args.only in (None, "clicks"):
            compare_speed(
                work,
                python,
                args.clicks / "train.csv.gz",
                args.clicks / "test.csv.gz",
                10,
                args.repeats,
                "--multi",
                "genres",
            )
        if args.only in (None, "criteo"):
            for name, rows, seed in (("criteo.csv", 300_000, 1), ("test.csv", 20_000, 2)):
                timed([FLINK_PS, "generate", "--rows", rows, "--seed", seed, "--output", work / name])
            compare_speed(work, python, work / "criteo.csv", work / "test.csv", 2, args.repeats)
        if args.only in (None, "large"):
            train_large(work, 10_000_000)


if __name__ == "__main__":
    main()
