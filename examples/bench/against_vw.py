#!/usr/bin/env python3
"""Times one pass of FTRL over a generated click log: flink-ps beside Vowpal Wabbit, each as a whole process.

Needs micromamba to install Vowpal Wabbit, unless --vw-python names a Python that has it.
The two programs take turns, so that both meet the same machine. Run it when nothing else does.
"""

import argparse
import json
import re
import statistics
import sys
import tempfile
from pathlib import Path

from peers import FLINK_PS, install, timed


def generate(work: Path, rows: int, features: int) -> None:
    timed([FLINK_PS, "generate", "--rows", rows, "--features", features, "--seed", 1, "--output", work / "clicks.svm"])


def convert_for_vw(work: Path) -> None:
    with open(work / "clicks.svm", "rb") as libsvm, open(work / "clicks.vw", "wb") as vw:
        vw.writelines(line.replace(b" ", b" | ", 1) for line in libsvm)


def run_flink_ps(work: Path, options: list[str]) -> tuple[float, float, int]:
    seconds, done = timed(
        [FLINK_PS, "train", "--data", work / "clicks.svm", "--output", work / "model", "--overwrite", "--json",
         "--optimizer", "ftrl", "--lr", 0.1, "--checkpoint-dir", work / "checkpoints", *options])
    result = json.loads(done.stdout)
    return seconds, result["progressive_logloss"], result["examples"]


def run_vw(work: Path, python: Path) -> tuple[float, float, int]:
    seconds, done = timed(
        [python, "-m", "vowpalwabbit", "-d", work / "clicks.vw", "-f", work / "model.vw",
         "--loss_function", "logistic", "--ftrl", "--ftrl_alpha", 0.1, "-b", 21])
    log = done.stdout + done.stderr
    loss = re.search(r"average loss = ([\d.]+)", log)
    examples = re.search(r"number of examples = (\d+)", log)
    if not loss or not examples:
        sys.exit(f"Vowpal Wabbit printed no summary:\n{log[-2000:]}")
    return seconds, float(loss[1]), int(examples[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options go to flink-ps train.")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--features", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--vw-python", type=Path)
    args, train_options = parser.parse_known_args()
    runs: dict[str, list[tuple[float, float, int]]] = {"flink-ps": [], "Vowpal Wabbit": []}
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        # Its Python package imports pkg_resources, which later setuptools dropped.
        python = args.vw_python or install(work, "vowpalwabbit", "setuptools<81")
        generate(work, args.rows, args.features)
        convert_for_vw(work)
        for _ in range(args.repeats):
            runs["flink-ps"].append(run_flink_ps(work, train_options))
            runs["Vowpal Wabbit"].append(run_vw(work, python))
    medians = []
    for name, results in runs.items():
        times, losses, counts = zip(*results)
        if set(counts) != {args.rows}:
            sys.exit(f"{name} learned {counts} examples, not {args.rows}.")
        seconds, loss = statistics.median(times), statistics.median(losses)
        medians.append((seconds, loss))
        print(f"{name:14} {seconds:6.1f} s ({min(times):.1f} to {max(times):.1f})"
              f"  {args.rows / seconds:9,.0f} rows/s  progressive log loss {loss:.4f}")
    (ours, our_loss), (theirs, their_loss) = medians
    print(f"flink-ps is {theirs / ours:.2f}x as fast, and its loss differs by {our_loss / their_loss - 1:+.2%}.")


if __name__ == "__main__":
    main()
