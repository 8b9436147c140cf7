#!/usr/bin/env python3
"""Works out what a message, a key and a byte cost, from `bench kv` with hashed keys on two warm TaskManagers.

A cost is the time of all of this machine's cores, busy or not, so it is an upper bound. Half of the messages cross
between the processes.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from peers import FLINK_PS, cluster, spread, timed

BATCH, WIDE = 10_000, 16
WARM_UP_JOBS = 2


def measure(address: str) -> tuple[float, float, float]:
    """Returns the nanoseconds for a message, a key and a byte."""
    _, done = timed(
        [
            FLINK_PS,
            "bench",
            "kv",
            "--hashed",
            "--batch-sizes",
            f"1,{BATCH}",
            "--widths",
            f"1,{WIDE}",
            "--cluster",
            address,
            "--json",
        ]
    )
    per_key = {
        (case["operation"], case["batch"], case["width"]): 1e9 * (os.cpu_count() or 1) / case["keys_per_second"]
        for case in json.loads(done.stdout)["cases"]
        if case["batch"]
    }
    # A pull of one key is two messages, and every second pull crosses.
    # So it has one crossing message on average, which gets all the cost.
    message = per_key["pull", 1, 1]
    narrow, wide = per_key["cycle", BATCH, 1], per_key["cycle", BATCH, WIDE]
    # Each further value is four bytes pulled and four pushed.
    return message, narrow, (wide - narrow) / (8 * (WIDE - 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    with tempfile.TemporaryDirectory(prefix="flink-ps-bench-") as folder, cluster(Path(folder), 2, 1) as address:
        runs = [measure(address) for _ in range(WARM_UP_JOBS + repeats)][WARM_UP_JOBS:]
    for name, costs, digits in zip(
        ("message between processes", "key, pulled and pushed", "further byte of a row"),
        zip(*runs, strict=True),
        (0, 0, 1),
        strict=False,
    ):
        print(f"A {name:26} {spread(costs, digits)} ns of one core")


if __name__ == "__main__":
    main()
