#!/usr/bin/env python3
"""Times `train` on ten rows as a whole process, from the checkout and from the distribution, which `mvn package`
builds.
"""

import argparse
import shutil
import tarfile
import tempfile
from pathlib import Path

from peers import FLINK_PS, spread, timed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder:
        work = Path(folder)
        timed([FLINK_PS, "generate", "--rows", 10, "--output", work / "ten.csv"])
        launchers = {"checkout": FLINK_PS}
        for archive in (FLINK_PS.parents[1] / "target").glob("*.tar.gz"):
            with tarfile.open(archive) as files:
                files.extractall(work / "unpacked")
            launchers["distribution"] = next(work.glob("unpacked/*/bin/flink-ps"))
        times: dict[str, list[float]] = {name: [] for name in launchers}
        for _ in range(1 + repeats):
            for name, launcher in launchers.items():
                shutil.rmtree(work / "model", ignore_errors=True)
                times[name].append(
                    timed([launcher, "train", "--data", work / "ten.csv", "--output", work / "model"])[0]
                )
    for name, (first, *later) in times.items():
        print(f"{name:13} {spread(later, 2)} s, and {first:.1f} s the first time")


if __name__ == "__main__":
    main()
