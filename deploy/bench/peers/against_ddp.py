#!/usr/bin/env python3
"""Compares images a second while training CNN7 on two workers: our DataParallel beside PyTorch's
DistributedDataParallel.

Start-up and tests do not count, and the two take turns, each time with another seed.
Needs micromamba to install PyTorch, unless --torch-python names a Python that has it. Run it when nothing else does.
"""

import argparse
import csv
import json
import statistics
import tempfile
from pathlib import Path

from peers import FLINK_PS, install, spread, timed


def train(datadir: Path, epochs: int, output: Path, seed: int) -> tuple[float, float]:
    _, done = timed(
        [
            FLINK_PS,
            "deep",
            "--dataset",
            "cifar10",
            "--datadir",
            datadir,
            "--dist-optimizer",
            "dataparallel",
            "--epochs",
            epochs,
            "--seed",
            seed,
            "--output",
            output,
            "--overwrite",
            "--json",
        ]
    )
    with open(output / "dataparallel" / "log.csv", newline="") as log:
        *_, last = csv.DictReader(log)
    return json.loads(done.stdout.splitlines()[-1])["images_per_second"], float(last["loss"])


def train_torch(datadir: Path, epochs: int, python: Path) -> tuple[float, float]:
    _, done = timed([python, Path(__file__).with_name("torch_ddp.py"), datadir, epochs])
    result = json.loads(done.stdout.splitlines()[-1])
    return result["images_per_second"], result["loss"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datadir", type=Path, help="CIFAR-10's binary files")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--torch-python", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as work:
        python = args.torch_python or install(Path(work), "pytorch-cpu")
        runs = [
            (train(args.datadir, args.epochs, Path(work, "runs"), seed), train_torch(args.datadir, args.epochs, python))
            for seed in range(args.repeats)
        ]
    medians = []
    for name, found in zip(("flink-ps", "PyTorch DDP"), zip(*runs, strict=True), strict=True):
        rates, losses = zip(*found, strict=True)
        print(f"{name:12} {spread(rates, 0)} images/s, and a loss of {spread(losses, 3)} in the last epoch")
        medians.append((statistics.median(rates), statistics.median(losses)))
    (our_rate, our_loss), (their_rate, their_loss) = medians
    print(
        f"flink-ps is {our_rate / their_rate:.2f}x as fast, and its loss differs by {our_loss / their_loss - 1:+.1%}."
    )


if __name__ == "__main__":
    main()
