#!/usr/bin/env python3
"""Compares images a second while training CNN7 on two workers: our DataParallel beside PyTorch's DistributedDataParallel.

Start-up and tests do not count, and the two take turns. Needs micromamba to install PyTorch, unless --torch-python names a
Python that has it. Run it when nothing else does.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from peers import FLINK_PS, install, timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datadir", type=Path, help="CIFAR-10's binary files")
    parser.add_argument("--epochs", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--torch-python", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as work:
        commands = {
            "flink-ps": [FLINK_PS, "deep", "--dataset", "cifar10", "--datadir", args.datadir, "--dist-optimizer", "dataparallel",
                         "--epochs", args.epochs, "--output", Path(work, "runs"), "--overwrite", "--json"],
            "PyTorch DDP": [args.torch_python or install(Path(work), "pytorch-cpu"), Path(__file__).with_name("torch_ddp.py"),
                            args.datadir, args.epochs]}
        rates: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(args.repeats):
            for name, command in commands.items():
                rates[name].append(json.loads(timed(command)[1].stdout.splitlines()[-1])["images_per_second"])
    for name, found in rates.items():
        print(f"{name:12} {statistics.median(found):7,.0f} images/s ({min(found):,.0f} to {max(found):,.0f})")
    print(f"flink-ps is {statistics.median(rates['flink-ps']) / statistics.median(rates['PyTorch DDP']):.2f}x as fast.")


if __name__ == "__main__":
    main()
