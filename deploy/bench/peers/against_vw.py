#!/usr/bin/env python3
"""Times training and scoring on a generated Criteo-like log: flink-ps beside Vowpal Wabbit, each as a whole process.

flink-ps reads the raw CSV with no options. Vowpal Wabbit reads the same rows in its own format, with the counts binned.
Needs micromamba to install Vowpal Wabbit, unless --vw-python names a Python that has it.
With --parquet, flink-ps also trains on the same rows as pyarrow writes them by default.
The programs take turns, so that both meet the same machine. Run it when nothing else does.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from peers import FLINK_PS, VW_PACKAGES, install, timed

MANY_WORKERS = 16

TO_PARQUET = """
import sys, pyarrow.csv, pyarrow.parquet
pyarrow.parquet.write_table(pyarrow.csv.read_csv(sys.argv[1]), sys.argv[2])
"""


class Run(NamedTuple):
    seconds: float
    examples: int
    loss: float | None = None


def generate(file: Path, rows: int, *options: object) -> None:
    timed([FLINK_PS, "generate", "--rows", rows, "--seed", 1, "--output", file, *options])


def made(file: Path, make: Callable[[Path], object]) -> Path:
    """Makes a file unless an earlier run has left it whole."""
    if not file.exists():
        partial = file.with_name(f"partial-{file.name}")
        partial.unlink(missing_ok=True)
        make(partial)
        partial.rename(file)
    return file


def generate_libsvm(work: Path, rows: int, features: int) -> None:
    generate(work / "clicks.svm", rows, "--features", features)


def train(data: Path, model: Path, options: Sequence[object]) -> Run:
    shutil.rmtree(model, ignore_errors=True)
    seconds, done = timed([FLINK_PS, "train", "--data", data, "--output", model, "--json", *options])
    result = json.loads(done.stdout)
    return Run(seconds, result["examples"], result["progressive_logloss"])


def train_on_libsvm(work: Path, options: list[str]) -> Run:
    return train(
        work / "clicks.svm",
        work / "model",
        ["--overwrite", "--optimizer", "ftrl", "--lr", 0.1, "--checkpoint-dir", work / "checkpoints", *options],
    )


def train_vw(work: Path, python: Path, bits: int) -> Run:
    seconds, done = timed(
        [
            python,
            "-m",
            "vowpalwabbit",
            "-d",
            work / "clicks.vw",
            "-f",
            work / "model.vw",
            "--loss_function",
            "logistic",
            "-b",
            bits,
            "--ftrl",
            "--ftrl_alpha",
            0.1,
        ]
    )
    log = done.stdout + done.stderr
    loss = re.search(r"average loss = ([\d.]+)", log)
    examples = re.search(r"number of examples = (\d+)", log)
    if not loss or not examples:
        sys.exit(f"Vowpal Wabbit printed no summary:\n{log[-2000:]}")
    return Run(seconds, int(examples[1]), float(loss[1]))


def count_lines(file: Path) -> int:
    with open(file, "rb") as lines:
        return sum(1 for _ in lines)


def predict(work: Path) -> Run:
    with open(work / "scores", "wb") as scores:
        start = time.monotonic()
        done = subprocess.run(
            [FLINK_PS, "predict", "--model-dir", work / "model", "--data", work / "clicks.csv"],
            stdout=scores,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
        )
        seconds = time.monotonic() - start
    if done.returncode != 0:
        sys.exit(f"predict failed:\n{done.stderr[-2000:]}")
    return Run(seconds, count_lines(work / "scores"))


def predict_vw(work: Path, python: Path) -> Run:
    seconds, _ = timed(
        [
            python,
            "-m",
            "vowpalwabbit",
            "-d",
            work / "clicks.vw",
            "-i",
            work / "model.vw",
            "-t",
            "-p",
            work / "scores.vw",
        ]
    )
    return Run(seconds, count_lines(work / "scores.vw"))


def summarize(name: str, runs: Sequence[Run], rows: int) -> Run:
    """Prints the runs' medians, and returns them."""
    times, counts, losses = zip(*runs, strict=True)
    if set(counts) != {rows}:
        sys.exit(f"{name} read {counts} examples, not {rows}.")
    median = Run(statistics.median(times), rows, None if None in losses else statistics.median(losses))
    print(
        f"  {name:14} {median.seconds:6.1f} s ({min(times):.1f} to {max(times):.1f})"
        f"  {rows / median.seconds:9,.0f} rows/s"
        + ("" if median.loss is None else f"  progressive log loss {median.loss:.4f}"),
        flush=True,
    )
    return median


def print_ratio(name: str, ours: Run, other_name: str, other: Run) -> None:
    print(
        f"  {name} is {other.seconds / ours.seconds:.2f}x as fast as {other_name}"
        + (
            "."
            if ours.loss is None or other.loss is None
            else f", and its loss differs by {ours.loss / other.loss - 1:+.2%}."
        )
    )


def compare(
    title: str,
    ours: Callable[[], Run],
    theirs: Callable[[], Run],
    rows: int,
    repeats: int,
    on_parquet: Callable[[], Run] | None = None,
) -> Run:
    """Runs the programs in turns, and returns Vowpal Wabbit's medians."""
    print(title, flush=True)
    programs = [ours, theirs, *([on_parquet] if on_parquet else [])]
    runs = list(zip(*[[program() for program in programs] for _ in range(repeats)], strict=True))
    our, their = summarize("flink-ps", runs[0], rows), summarize("Vowpal Wabbit", runs[1], rows)
    print_ratio("flink-ps", our, "Vowpal Wabbit", their)
    if on_parquet:
        parquet = summarize("on Parquet", runs[2], rows)
        print_ratio("Parquet", parquet, "CSV", our)
        print_ratio("Parquet", parquet, "Vowpal Wabbit", their)
    return their


def compare_on_csv(
    work: Path, python: Path, arrow: Path | None, rows: int, repeats: int, train_only: bool, options: list[str]
) -> None:
    """With a Python that has pyarrow, it also trains on Parquet."""
    data = made(work / "clicks.csv", lambda file: generate(file, rows))
    made(work / "clicks.vw", lambda file: generate(file, rows))
    parquet = work / "clicks.parquet"
    if arrow:
        made(parquet, lambda file: timed([arrow, "-c", TO_PARQUET, data, file]))
    their = compare(
        "train",
        lambda: train(data, work / "model", options),
        lambda: train_vw(work, python, 24),
        rows,
        repeats,
        (lambda: train(parquet, work / "model-parquet", options)) if arrow else None,
    )
    if train_only:
        return
    compare("predict", lambda: predict(work), lambda: predict_vw(work, python), rows, repeats)
    print(f"train with {MANY_WORKERS} workers", flush=True)
    many = summarize("flink-ps", [train(data, work / "model", [*options, "--workers", MANY_WORKERS])], rows)
    assert many.loss is not None and their.loss is not None, "Training reports a loss."
    print(f"  Its loss differs from Vowpal Wabbit's by {many.loss / their.loss - 1:+.2%}.")


def to_vw(libsvm_file: Path, vw_file: Path) -> None:
    with open(libsvm_file, "rb") as libsvm, open(vw_file, "wb") as vw:
        vw.writelines(line.replace(b" ", b" | ", 1) for line in libsvm)


def compare_on_libsvm(work: Path, python: Path, rows: int, features: int, repeats: int, options: list[str]) -> None:
    made(work / "clicks.svm", lambda file: generate(file, rows, "--features", features))
    made(work / "clicks.vw", lambda file: to_vw(work / "clicks.svm", file))
    compare("train", lambda: train_on_libsvm(work, options), lambda: train_vw(work, python, 21), rows, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Other options go to flink-ps train.", allow_abbrev=False
    )
    parser.add_argument("--libsvm", action="store_true", help="compare one pass of FTRL over numbered keys instead")
    parser.add_argument("--rows", type=int, help="default: 2 million, or with --libsvm 5 million")
    parser.add_argument("--features", type=int, default=1_000_000, help="for --libsvm")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--train-only", action="store_true", help="leave out scoring, and the run with many workers")
    parser.add_argument("--vw-python", type=Path)
    parser.add_argument("--parquet", action="store_true", help="also train on the same rows as Parquet")
    parser.add_argument("--arrow-python", type=Path, help="for --parquet: a Python that has pyarrow")
    parser.add_argument("--work", type=Path, metavar="DIR", help="keep the generated files here, and use them again")
    args, options = parser.parse_known_args()
    if args.parquet and args.libsvm:
        parser.error("--parquet does not go with --libsvm")
    rows = args.rows or (5_000_000 if args.libsvm else 2_000_000)
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = (args.work or Path(folder)) / (f"libsvm-{rows}-{args.features}" if args.libsvm else f"ads-{rows}")
        work.mkdir(parents=True, exist_ok=True)
        python = args.vw_python or install(Path(folder), *VW_PACKAGES)
        if args.libsvm:
            compare_on_libsvm(work, python, rows, args.features, args.repeats, options)
        else:
            arrow = (args.arrow_python or install(Path(folder, "arrow"), "pyarrow")) if args.parquet else None
            compare_on_csv(work, python, arrow, rows, args.repeats, args.train_only, options)


if __name__ == "__main__":
    main()
